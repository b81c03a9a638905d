# Reads the settings in MLIR's package, without its targets. Those insist on every tool and library of
# the LLVM build being installed, and Debian packages them apart. A package leaves its targets out if
# the first is there already, and an imported target does not outlive this folder.
foreach(target LLVMSupport MLIRSupport)
  if(NOT TARGET ${target})
    add_library(${target} INTERFACE IMPORTED)
  endif()
endforeach()
find_package(MLIR REQUIRED CONFIG)

set(includes ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})
list(REMOVE_DUPLICATES includes)
set(MLIR_INCLUDES ${includes} PARENT_SCOPE)
set(LLVM_LIBDIR ${LLVM_LIBRARY_DIR} PARENT_SCOPE)
set(LLVM_BINDIR ${LLVM_TOOLS_BINARY_DIR} PARENT_SCOPE)
set(LLVM_VERSION ${LLVM_PACKAGE_VERSION} PARENT_SCOPE)
foreach(setting VERSION_MAJOR VERSION_MINOR VERSION_SUFFIX ENABLE_ASSERTIONS ENABLE_RTTI ENABLE_ZSTD)
  set(LLVM_${setting} ${LLVM_${setting}} PARENT_SCOPE)
endforeach()
