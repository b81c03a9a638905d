braid_find_test_dialect(test_archives)
add_library(braid_opt_objects OBJECT opt/main.c opt/test_dialect.c)
target_include_directories(braid_opt_objects PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(braid_opt_objects PRIVATE braid_driver)
braid_add_driver(braid-opt braid_opt_objects ${test_archives})
if(test_archives)
  set_target_properties(braid-opt PROPERTIES BRAID_HAS_TEST_DIALECT ON)
endif()

# It stays shared, since the libraries that a program calls use LLVM's.
add_executable(braid-run run/bridge/vectors.cpp run/device_pointers.c run/edit.c run/expand_math.c
  run/format.c run/host.c run/jit.c run/leftovers.c run/lifetime.c run/link.c run/lower.c run/main.c
  run/needs.c run/options.c run/stack.c run/traps.c run/vectors.c)
target_include_directories(braid-run PRIVATE ${PROJECT_SOURCE_DIR}/core)
target_compile_definitions(braid-run PRIVATE BRAID_MLIR_LIBDIR="${MLIR_LIBDIR}"
  BRAID_MLIR_SOVERSION=".${LLVM_VERSION_MAJOR}.${LLVM_VERSION_MINOR}${LLVM_VERSION_SUFFIX}")
target_link_libraries(braid-run PRIVATE braid_uniquer braid_allocator braid_stateless braid
  braid_gpu_runtime)

add_executable(braid-prof prof/main.c)
target_link_libraries(braid-prof PRIVATE braid_prof)
set_target_properties(braid-prof PROPERTIES ENABLE_EXPORTS ON) # for policy plugins

# Flang's archives share containers with the code that includes its headers, and have no sanitizers.
if(NOT BRAID_SANITIZE)
  add_subdirectory(fir)
endif()
if(NOT BRAID_SHARED_MLIR)
  return()
endif()

# Braid's passes, for mlir-opt's --load-pass-plugin.
add_library(braid_passes MODULE plugin/plugin.cpp)
target_link_libraries(braid_passes PRIVATE braid)
set_target_properties(braid_passes PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  INSTALL_RPATH $ORIGIN)
install(TARGETS braid_passes LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})

if(NOT BRAID_SANITIZE)
  add_subdirectory(exec)
endif()
