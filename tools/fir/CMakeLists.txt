# Flang's own CMake package needs MLIR's, which Dependencies.cmake avoids.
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

add_executable(braid-fir-opt dialects.c main.cpp passes.c)
# Flang's headers must be told the byte order.
string(REPLACE "_ENDIAN" "" byte_order ${CMAKE_CXX_BYTE_ORDER})
target_compile_definitions(braid-fir-opt PRIVATE FLANG_${byte_order}_ENDIAN=1)
target_link_libraries(braid-fir-opt PRIVATE braid_allocator braid "$<LINK_GROUP:RESCAN,${archives}>"
  ${MLIR_LIBRARY} ${LLVM_LIBRARY})
target_link_options(braid-fir-opt PRIVATE LINKER:--gc-sections)
