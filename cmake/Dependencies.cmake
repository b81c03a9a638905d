find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(ELF REQUIRED IMPORTED_TARGET libelf)
# The scheduler finds its machine with hwloc, and reads traces with yajl and zlib.
pkg_check_modules(SCHED_LIBRARIES REQUIRED IMPORTED_TARGET hwloc>=2.8 yajl>=2.1 zlib)

# MLIR's own CMake package insists on every tool and library of the LLVM build being installed, so
# the few that Braid links are found from llvm-config instead.
find_program(LLVM_CONFIG NAMES llvm-config-22 llvm-config HINTS /usr/lib/llvm-22/bin REQUIRED)
foreach(query version includedir libdir bindir)
  string(TOUPPER ${query} name)
  execute_process(COMMAND ${LLVM_CONFIG} --${query} OUTPUT_VARIABLE LLVM_${name}
    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
if(NOT LLVM_VERSION MATCHES "^22\\.")
  message(FATAL_ERROR "Braid needs LLVM and MLIR 22, but ${LLVM_CONFIG} is ${LLVM_VERSION}")
endif()
find_library(MLIR_LIBRARY MLIR PATHS ${LLVM_LIBDIR} NO_DEFAULT_PATH REQUIRED)
find_library(LLVM_LIBRARY LLVM PATHS ${LLVM_LIBDIR} NO_DEFAULT_PATH REQUIRED)

# MLIR identifies a trait by its name as the compiler spells it, and GCC and Clang spell differently.
# Code from the other compiler links, but then finds that no op has any trait.
if(NOT MLIR_COMPILER_ID)
  file(STRINGS ${MLIR_LIBRARY} spelling REGEX "DesiredTypeName = " LIMIT_COUNT 1)
  set(MLIR_COMPILER_ID Clang CACHE INTERNAL "")
  if(spelling MATCHES "with DesiredTypeName")
    set(MLIR_COMPILER_ID GNU CACHE INTERNAL "")
  endif()
endif()
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL MLIR_COMPILER_ID)
  message(FATAL_ERROR "${MLIR_LIBRARY} was compiled by ${MLIR_COMPILER_ID}, so Braid's C++ must be "
    "too. Set CXX, as in CXX=clang++-22, and configure afresh.")
endif()

file(GLOB MLIR_C_API_ARCHIVES ${LLVM_LIBDIR}/libMLIRCAPI*.a)
# The JIT's C API would bring in a second copy of a large part of MLIR.
list(FILTER MLIR_C_API_ARCHIVES EXCLUDE REGEX "ExecutionEngine")

add_library(mlir_headers INTERFACE)
target_include_directories(mlir_headers SYSTEM INTERFACE ${LLVM_INCLUDEDIR})
# NDEBUG changes the layout of MLIR's classes, and the packaged libraries are built with it.
target_compile_options(mlir_headers INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-DNDEBUG;-fno-exceptions>")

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
