find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(ELF REQUIRED IMPORTED_TARGET libelf)
# The scheduler finds its machine with hwloc, and reads traces with yajl and zlib.
pkg_check_modules(SCHED_LIBRARIES REQUIRED IMPORTED_TARGET hwloc>=2.8 yajl>=2.1 zlib)

# For programs only: a library must not choose its host's allocator.
add_library(braid_allocator INTERFACE)
add_library(braid_static_allocator INTERFACE)
if(NOT BRAID_SANITIZE AND NOT BRAID_LIBRARY_ONLY)
  pkg_check_modules(JEMALLOC REQUIRED IMPORTED_TARGET jemalloc)
  target_link_libraries(braid_allocator INTERFACE PkgConfig::JEMALLOC)
  find_library(JEMALLOC_ARCHIVE libjemalloc.a HINTS ${JEMALLOC_LIBDIR} REQUIRED)
  target_link_libraries(braid_static_allocator INTERFACE
    "$<LINK_LIBRARY:WHOLE_ARCHIVE,${JEMALLOC_ARCHIVE}>")
endif()
