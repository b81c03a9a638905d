/* Rewrites the math ops that some target cannot lower as ops that all can. */
#include "passes.h"

#include <mlir-c/BuiltinTypes.h>

/* Makes an op with the type and the fast-math flags of `model`. */
static MlirValue build(const char *name, MlirOperation model, intptr_t count, MlirValue *operands) {
  MlirOperationState state = edit_begin(name, model);
  mlirOperationStateAddOperands(&state, count, operands);
  MlirOperation made = edit_insert(&state, mlirValueGetType(operands[0]), model);
  MlirAttribute flags = mlirOperationGetAttributeByName(model, braid__ref("fastmath"));
  if (!mlirAttributeIsNull(flags))
    mlirOperationSetAttributeByName(made, braid__ref("fastmath"), flags);
  return mlirOperationGetResult(made, 0);
}

/* The expansion in MLIR 22 has the bounds the wrong way round. */
static void expand_clamp(MlirOperation op) {
  MlirValue capped =
      build("arith.minimumf", op, 2,
            (MlirValue[]){mlirOperationGetOperand(op, 0), mlirOperationGetOperand(op, 2)});
  mlirValueReplaceAllUsesOfWith(
      mlirOperationGetResult(op, 0),
      build("arith.maximumf", op, 2, (MlirValue[]){capped, mlirOperationGetOperand(op, 1)}));
  mlirOperationDestroy(op);
}

/* MLIR takes this op to libdevice only for scalars. */
static void expand_sincos(MlirOperation op) {
  MlirValue angle = mlirOperationGetOperand(op, 0);
  if (!mlirTypeIsAVector(mlirValueGetType(angle)))
    return;
  mlirValueReplaceAllUsesOfWith(mlirOperationGetResult(op, 0), build("math.sin", op, 1, &angle));
  mlirValueReplaceAllUsesOfWith(mlirOperationGetResult(op, 1), build("math.cos", op, 1, &angle));
  mlirOperationDestroy(op);
}

static void run(BraidPass *pass, MlirOperation op, void *data) {
  (void)data;
  if (edit_each(op, "math.clampf", expand_clamp) + edit_each(op, "math.sincos", expand_sincos) == 0)
    braid_pass_preserve_all(pass);
}

const BraidPassDef expand_math_pass = {.name = "braid-run-expand-math",
                                       .dialects = (const char *const[]){"arith", "math", NULL},
                                       .run = run};
