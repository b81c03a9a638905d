# The MLIR that LocateMlir.cmake has found: how to compile against it, and what to link.
#
#   mlir_headers                 a target with its headers, and the options that affect their layout
#   MLIR_LIBRARY, LLVM_LIBRARY   its shared libraries if BRAID_SHARED_MLIR; or else MLIR_ARCHIVE_GROUP
#   MLIR_ARCHIVES                its static libraries and LLVM's; there may be none
#   MLIR_ARCHIVE_GROUP           a linker script for those, and for what they and Braid need
add_subdirectory(cmake/mlir)
message(STATUS "Using MLIR ${LLVM_VERSION} in ${MLIR_LIBDIR}, built by ${MLIR_COMPILER_ID}")

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL MLIR_COMPILER_ID)
  list(GET MLIR_COMPILERS -1 example)
  message(FATAL_ERROR "The MLIR in ${MLIR_LIBDIR} was compiled by ${MLIR_COMPILER_ID}, so Braid's "
    "C++ must be too. Set CXX, as in CXX=${example}, and configure afresh.")
endif()
file(REAL_PATH ${LLVM_LIBDIR} llvm_libdir)
if(EXISTS ${MLIR_LIBDIR}/cmake/llvm AND NOT llvm_libdir STREQUAL MLIR_LIBDIR)
  message(FATAL_ERROR "The MLIR in ${MLIR_LIBDIR} has an LLVM of its own, but LLVM_DIR is "
    "${LLVM_DIR}. Unset that, and configure afresh.")
endif()

add_library(mlir_headers INTERFACE)
target_include_directories(mlir_headers SYSTEM INTERFACE ${MLIR_INCLUDES})
# NDEBUG changes the layout of MLIR's classes.
set(options $<IF:$<BOOL:${LLVM_ENABLE_ASSERTIONS}>,-UNDEBUG,-DNDEBUG>)
if(NOT LLVM_ENABLE_RTTI)
  list(APPEND options -fno-rtti)
endif()
target_compile_options(mlir_headers INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${options}>")

file(GLOB MLIR_ARCHIVES ${MLIR_LIBDIR}/libMLIR*.a ${LLVM_LIBDIR}/libLLVM*.a)
list(FILTER MLIR_ARCHIVES EXCLUDE REGEX "Test[A-Za-z]*\\.a$")
set(MLIR_C_API_ARCHIVES ${MLIR_ARCHIVES})
list(FILTER MLIR_C_API_ARCHIVES INCLUDE REGEX "/libMLIRCAPI")
# The JIT's C API would bring in a second copy of a large part of MLIR.
list(FILTER MLIR_C_API_ARCHIVES EXCLUDE REGEX "ExecutionEngine")

# One library for each project; or with BUILD_SHARED_LIBS, one for each of their parts.
file(GLOB MLIR_LIBRARY ${MLIR_LIBDIR}/libMLIR.so ${MLIR_LIBDIR}/libMLIR.so.${LLVM_VERSION_MAJOR}*)
file(GLOB LLVM_LIBRARY ${LLVM_LIBDIR}/libLLVM.so)
if(MLIR_LIBRARY)
  list(GET MLIR_LIBRARY 0 MLIR_LIBRARY)
elseif(EXISTS ${MLIR_LIBDIR}/libMLIRIR.so)
  file(GLOB MLIR_LIBRARY ${MLIR_LIBDIR}/libMLIR*.so)
  file(GLOB LLVM_LIBRARY ${LLVM_LIBDIR}/libLLVM*.so)
  list(FILTER MLIR_LIBRARY EXCLUDE REGEX "Test|ExecutionEngine")
endif()
if(NOT EXISTS ${MLIR_LIBDIR}/libMLIRIR.a)
  set(MLIR_ARCHIVES "")
endif()
if(NOT MLIR_C_API_ARCHIVES AND NOT MLIR_LIBRARY MATCHES "libMLIRCAPI")
  message(FATAL_ERROR "${MLIR_LIBDIR} lacks the libraries of MLIR's C API, such as MLIRCAPIIR.")
endif()

include(CMakeDependentOption)
cmake_dependent_option(BRAID_SHARED_MLIR "Use MLIR's shared libraries, and make Braid's shared too"
  ON "MLIR_LIBRARY;LLVM_LIBRARY" OFF)

# conda's packages come with a libstdc++ that is newer than the system's, and with a zlib.
if(EXISTS ${LLVM_LIBDIR}/libz.so.1)
  list(TRANSFORM SCHED_LIBRARIES_LINK_LIBRARIES REPLACE ".*/libz.so$" ${LLVM_LIBDIR}/libz.so.1
    OUTPUT_VARIABLE libraries)
  set_property(TARGET PkgConfig::SCHED_LIBRARIES PROPERTY INTERFACE_LINK_LIBRARIES ${libraries})
endif()
if(EXISTS ${LLVM_LIBDIR}/libstdc++.so)
  set(MLIR_CXX_LIBRARY ${LLVM_LIBDIR}/libstdc++.so)
  link_libraries($<$<LINK_LANGUAGE:CXX>:${MLIR_CXX_LIBRARY}>)
endif()

# The script names other libraries by their sonames, so that their development packages are not needed.
set(libraries ${SCHED_LIBRARIES_LINK_LIBRARIES} ${ELF_LINK_LIBRARIES})
if(LLVM_ENABLE_ZSTD)
  find_library(ZSTD_LIBRARY NAMES zstd libzstd.so.1 NAMES_PER_DIR HINTS ${LLVM_LIBDIR} REQUIRED)
  list(APPEND libraries ${ZSTD_LIBRARY})
endif()
set(shared "")
foreach(library ${libraries})
  execute_process(COMMAND ${CMAKE_READELF} --dynamic ${library} OUTPUT_VARIABLE header)
  if(header MATCHES "Library soname: \\[([^]]+)")
    string(APPEND shared " -l:${CMAKE_MATCH_1}")
  endif()
endforeach()
list(JOIN MLIR_ARCHIVES "\"\n\"" archives)
set(MLIR_ARCHIVE_GROUP ${PROJECT_BINARY_DIR}/lib/libbraid_attach_needs.a)
file(CONFIGURE OUTPUT ${MLIR_ARCHIVE_GROUP} CONTENT "GROUP(\n\"${archives}\"\nAS_NEEDED(${shared} ))\n")
if(NOT BRAID_SHARED_MLIR)
  set(MLIR_LIBRARY ${MLIR_ARCHIVE_GROUP})
  set(LLVM_LIBRARY "")
endif()
