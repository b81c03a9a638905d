/* Two kinds of named LLVM struct make MLIR's results depend on what came before, so that only one
 * thread gets those of a serial run.
 *
 * A *mixed* one holds a type that LLVM does not have, such as `index`. The first conversion to meet
 * it gives its converted twin a body, for the whole context.
 *
 * A *recursive* mixed one also holds itself. The LLVM dialect keeps, for each thread, the
 * types that it has found to be LLVM's, and takes a struct for one while it is still looking
 * inside. Parsers, printers and verifiers all ask. */
#ifndef BRAID_BRIDGE_STRUCTS_H
#define BRAID_BRIDGE_STRUCTS_H

#include <mlir-c/IR.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Whether anything has ever made one in this context. */
bool braid__context_has_mixed_struct(MlirContext context);
bool braid__context_has_recursive_mixed_struct(MlirContext context);

/* Has every thread forget its answers. Nothing may be using the context, which must have one. */
void braid__context_forget_llvm_types(MlirContext context);

#ifdef __cplusplus
}
#endif
#endif
