/* Names the first op that the conversions left behind. Translation would otherwise blame one of the
 * casts around it. */
#include "passes.h"

static MlirWalkResult check(MlirOperation op, void *pass) {
  static const char *const untranslatable[] = {"affine.", "arith.",  "cf.",   "func.",
                                               "index.",  "linalg.", "math.", "memref.",
                                               "nvgpu.",  "scf.",    "ub.",   "vector."};
  for (size_t i = 0; i < BRAID_COUNT(untranslatable); i++)
    if (braid__ref_starts_with(braid__op_name(op), untranslatable[i])) {
      braid_emit_op_error(op, "has no lowering for this target");
      braid_pass_fail(pass);
      return MlirWalkResultInterrupt;
    }
  return MlirWalkResultAdvance;
}

static void run(BraidPass *pass, MlirOperation op, void *data) {
  (void)data;
  mlirOperationWalk(op, check, pass, MlirWalkPreOrder);
  braid_pass_preserve_all(pass);
}

const BraidPassDef leftovers_pass = {.name = "braid-run-leftovers", .run = run};
