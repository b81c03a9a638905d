add_executable(braid-opt opt/main.c opt/test_dialect.c)
target_link_libraries(braid-opt PRIVATE braid_allocator braid)
braid_add_test_dialect(braid-opt)

add_executable(braid-run run/host.c run/jit.c run/link.c run/lower.c run/main.c run/request.c)
target_compile_definitions(braid-run PRIVATE BRAID_LLVM_LIBDIR="${LLVM_LIBDIR}")
target_link_libraries(braid-run PRIVATE braid_allocator braid_support braid braid_gpu_runtime)

add_subdirectory(prof)

# Flang's archives share containers with the code that includes its headers, and have no sanitizers.
if(NOT BRAID_SANITIZE)
  add_subdirectory(fir)
endif()
