// Included by each file that reaches into MLIR's private parts. Those files lie in this folder, and
// are compiled with -fno-access-control.
#ifndef BRAID_BRIDGE_PRIVATE_RELEASE_H
#define BRAID_BRIDGE_PRIVATE_RELEASE_H

#include <llvm/Config/llvm-config.h>

#if LLVM_VERSION_MAJOR != 22
#error "check each file of bridge/private against the new MLIR"
#endif

#endif
