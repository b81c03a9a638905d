/* The LLVM dialect keeps, for each thread, the types that it has found to be LLVM's. It takes a
 * struct for one while it is still looking inside. So if a struct contains itself, and also a type
 * that LLVM does not have, the answers depend on what the thread asked before. Such a struct is
 * *tangled*. Printers, verifiers and conversions all ask, so only one thread gets a serial run's
 * answers. */
#ifndef BRAID_BRIDGE_STRUCTS_H
#define BRAID_BRIDGE_STRUCTS_H

#include <mlir-c/IR.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Whether anything has ever made one in this context. */
bool braid__context_has_tangled_struct(MlirContext context);

/* Has every thread forget its answers. Nothing may be using the context, which must have one. */
void braid__context_forget_llvm_types(MlirContext context);

#ifdef __cplusplus
}
#endif
#endif
