/* Makes each math.clampf a minimum and a maximum. No conversion to LLVM takes the op, and the
 * expansion in MLIR 22 has its bounds the wrong way round. */
#include "passes.h"

static MlirValue bound(const char *name, MlirValue value, MlirValue limit, MlirOperation next) {
  MlirOperationState state = edit_begin(name, next);
  mlirOperationStateAddOperands(&state, 2, (MlirValue[]){value, limit});
  return mlirOperationGetResult(edit_insert(&state, mlirValueGetType(value), next), 0);
}

static void expand(MlirOperation clamp) {
  MlirValue value = mlirOperationGetOperand(clamp, 0);
  value = bound("arith.minimumf", value, mlirOperationGetOperand(clamp, 2), clamp);
  value = bound("arith.maximumf", value, mlirOperationGetOperand(clamp, 1), clamp);
  mlirValueReplaceAllUsesOfWith(mlirOperationGetResult(clamp, 0), value);
  mlirOperationDestroy(clamp);
}

static void run(BraidPass *pass, MlirOperation op, void *data) {
  (void)data;
  if (!edit_each(op, "math.clampf", expand))
    braid_pass_preserve_all(pass);
}

const BraidPassDef clamps_pass = {
    .name = "braid-run-clamps", .dialects = (const char *const[]){"arith", NULL}, .run = run};
