# libbraid.so: all of Braid, and MLIR's C API, which Debian ships only as static archives.
add_library(braid SHARED)
foreach(part sched core gpu driver)
  target_sources(braid PRIVATE $<TARGET_OBJECTS:braid_${part}>)
  target_include_directories(braid INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/${part}/include>)
  install(DIRECTORY ${part}/include/braid TYPE INCLUDE)
endforeach()
set_target_properties(braid PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 LINKER_LANGUAGE CXX)
target_include_directories(braid SYSTEM INTERFACE ${LLVM_INCLUDEDIR})
target_link_libraries(braid
  PUBLIC $<BUILD_INTERFACE:mlir_headers> Threads::Threads ${MLIR_LIBRARY} ${LLVM_LIBRARY}
  PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${MLIR_C_API_ARCHIVES}>" PkgConfig::HWLOC)
target_link_options(braid PRIVATE LINKER:-Bsymbolic-functions)

# Braid's own programs and tests may also use its internal headers, whose names begin "braid__".
add_library(braid_internal INTERFACE)
target_include_directories(braid_internal INTERFACE sched core)
target_link_libraries(braid_internal INTERFACE braid)
