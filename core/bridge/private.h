// Included by each file that reaches into MLIR's private parts. Those files are named private_*,
// and are compiled with -fno-access-control.
#ifndef BRAID_BRIDGE_PRIVATE_H
#define BRAID_BRIDGE_PRIVATE_H

#include <llvm/Config/llvm-config.h>

#if LLVM_VERSION_MAJOR != 22
#error "check each bridge/private_*.cpp against the new MLIR"
#endif

#endif
