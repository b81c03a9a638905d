# libbraid.so: all of Braid, and MLIR's C API, which Debian ships only as static archives.
add_library(braid SHARED $<TARGET_OBJECTS:braid_sched> $<TARGET_OBJECTS:braid_core>
  $<TARGET_OBJECTS:braid_gpu>)
set_target_properties(braid PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 LINKER_LANGUAGE CXX)
target_include_directories(braid INTERFACE sched/include core/include gpu/include)
target_link_libraries(braid
  PUBLIC mlir_headers Threads::Threads ${MLIR_LIBRARY} ${LLVM_LIBRARY}
  PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${MLIR_C_API_ARCHIVES}>" PkgConfig::HWLOC)
target_link_options(braid PRIVATE LINKER:-Bsymbolic-functions)

# Braid's own programs and tests may also use its internal headers, whose names begin "braid__".
add_library(braid_internal INTERFACE)
target_include_directories(braid_internal INTERFACE sched core)
target_link_libraries(braid_internal INTERFACE braid)
