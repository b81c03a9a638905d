# Finds MLIR_DIR, as find_package would, and which family of compilers built that MLIR. This comes
# before project(), so that it can choose the compiler.
set(packaged /usr/lib/llvm-22)
if(MLIR_DIR)
  get_filename_component(MLIR_DIR "${MLIR_DIR}" ABSOLUTE BASE_DIR "${CMAKE_BINARY_DIR}")
else()
  unset(MLIR_DIR CACHE)
  find_path(MLIR_DIR MLIRConfig.cmake HINTS ENV MLIR_DIR ${MLIR_ROOT} PATHS ${packaged}
    PATH_SUFFIXES lib/cmake/mlir lib64/cmake/mlir NO_SYSTEM_ENVIRONMENT_PATH
    DOC "The folder of MLIRConfig.cmake")
endif()
if(NOT EXISTS "${MLIR_DIR}/MLIRConfig.cmake")
  message(FATAL_ERROR "There is no MLIRConfig.cmake in MLIR_DIR (${MLIR_DIR}). Set that to "
    "lib/cmake/mlir in an MLIR's build tree or installation. On Debian, install libmlir-22-dev.")
endif()
file(REAL_PATH ${MLIR_DIR} mlir_dir)
if(BRAID_CONFIGURED_FOR AND NOT BRAID_CONFIGURED_FOR STREQUAL mlir_dir)
  message(FATAL_ERROR "This build tree is for the MLIR in ${BRAID_CONFIGURED_FOR}. Use another "
    "tree for the one in ${mlir_dir}, or configure afresh.")
endif()
set(BRAID_CONFIGURED_FOR ${mlir_dir} CACHE INTERNAL "")
get_filename_component(MLIR_LIBDIR ${mlir_dir}/../.. ABSOLUTE)

# MLIR identifies a trait by its name as the compiler spells it, and GCC and Clang spell differently.
# Code from the other compiler links, but then finds that no op has any trait.
file(GLOB witnesses ${MLIR_LIBDIR}/libMLIRIR.* ${MLIR_LIBDIR}/libMLIR.so*)
if(NOT witnesses)
  message(FATAL_ERROR "${MLIR_LIBDIR} has none of MLIR's libraries. Build or install them first.")
endif()
if(NOT MLIR_COMPILER_ID)
  list(GET witnesses -1 witness)
  file(STRINGS ${witness} spelling REGEX "DesiredTypeName = " LIMIT_COUNT 1)
  set(MLIR_COMPILER_ID Clang CACHE INTERNAL "")
  if(spelling MATCHES "with DesiredTypeName")
    set(MLIR_COMPILER_ID GNU CACHE INTERNAL "")
  endif()
endif()

set(MLIR_COMPILERS g++)
if(MLIR_COMPILER_ID STREQUAL Clang)
  set(MLIR_COMPILERS clang++ clang++-22)
endif()
if(NOT DEFINED ENV{CXX})
  find_program(CMAKE_CXX_COMPILER NAMES ${MLIR_COMPILERS} HINTS ${MLIR_LIBDIR}/../bin)
endif()
