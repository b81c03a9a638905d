/* Inlining one call. MLIR's inlineCall leaves it to its caller to keep the IR valid. */
#include "bridge/traits.h"

/* Control flow between blocks is valid in any op of the callee's own kind. */
static bool can_hold_body_of(MlirOperation host, MlirOperation callee) {
  MlirBlock entry = mlirRegionGetFirstBlock(braid__callable_region(callee));
  return mlirBlockIsNull(mlirBlockGetNextInRegion(entry)) ||
         mlirIdentifierEqual(mlirOperationGetName(host), mlirOperationGetName(callee)) ||
         !braid__op_may_allow_only_one_block(host);
}

MlirLogicalResult braid_inline_call(BraidInliner *inliner, MlirOperation call,
                                    MlirOperation callee) {
  if (!braid_op_has_callable_body(callee) || braid__op_is_terminator(call) ||
      !can_hold_body_of(mlirOperationGetParentOperation(call), callee) ||
      !braid__inliner_copy_body(inliner, call, callee))
    return mlirLogicalResultFailure();
  mlirOperationDestroy(call);
  return mlirLogicalResultSuccess();
}
