/* MLIR's rewrites of vector ops. Its passes offer them only on a func.func, or together with a
 * conversion to LLVM that does not know the GPU's memory spaces. */
#ifndef BRAID_RUN_BRIDGE_VECTORS_H
#define BRAID_RUN_BRIDGE_VECTORS_H

#include <mlir-c/IR.h>

#ifdef __cplusplus
extern "C" {
#endif

/* `op` must be isolated from above. The first rewrites vector.mask, reductions and scans. The
 * second rewrites the other ops on several dimensions, but for transfers, as ops on one. */
void vectors_lower_masks_and_reductions(MlirOperation op);
void vectors_lower_dimensions(MlirOperation op);

#ifdef __cplusplus
}
#endif
#endif
