# Flang's own CMake package needs MLIR's, whose targets cmake/mlir avoids.
find_library(FLANG_PASSES_LIBRARY flangPasses PATHS ${LLVM_LIBDIR} NO_DEFAULT_PATH)
if(NOT FLANG_PASSES_LIBRARY)
  message(STATUS "Leaving out braid-fir-opt, which needs libflang-22-dev")
  return()
endif()

set(archives ${FLANG_PASSES_LIBRARY})
foreach(prefix CUF FIR Flang Fortran HLFIR MIF)
  file(GLOB found ${LLVM_LIBDIR}/lib${prefix}*.a)
  list(APPEND archives ${found})
endforeach()

add_library(braid_fir_objects OBJECT main.cpp)
# Flang's headers must be told the byte order.
string(REPLACE "_ENDIAN" "" byte_order ${CMAKE_CXX_BYTE_ORDER})
target_compile_definitions(braid_fir_objects PRIVATE FLANG_${byte_order}_ENDIAN=1)
target_link_libraries(braid_fir_objects PRIVATE braid_driver)
braid_add_driver(braid-fir-opt braid_fir_objects ${archives})
