/* Makes each cf.assert in a kernel a trap. MLIR has no lowering of it for AMD, and falls back on
 * the host's, which calls the C library. */
#include "passes.h"

static MlirRegion region_of(MlirOperation model, const char *op_name) {
  MlirRegion region = mlirRegionCreate();
  MlirBlock block = mlirBlockCreate(0, NULL, NULL);
  mlirRegionAppendOwnedBlock(region, block);
  MlirOperationState yield = edit_begin("scf.yield", model);
  mlirBlockAppendOwnedOperation(block, mlirOperationCreate(&yield));
  if (op_name) {
    MlirOperationState op = edit_begin(op_name, model);
    edit_insert(&op, (MlirType){NULL}, mlirBlockGetFirstOperation(block));
  }
  return region;
}

static void make_trap(MlirOperation assertion) {
  MlirOperationState branch = edit_begin("scf.if", assertion);
  mlirOperationStateAddOperands(&branch, 1, (MlirValue[]){mlirOperationGetOperand(assertion, 0)});
  MlirRegion regions[] = {region_of(assertion, NULL), region_of(assertion, "llvm.intr.trap")};
  mlirOperationStateAddOwnedRegions(&branch, BRAID_COUNT(regions), regions);
  edit_insert(&branch, (MlirType){NULL}, assertion);
  mlirOperationDestroy(assertion);
}

static void run(BraidPass *pass, MlirOperation module, void *data) {
  (void)data;
  if (!edit_each(module, "cf.assert", make_trap))
    braid_pass_preserve_all(pass);
}

const BraidPassDef traps_pass = {.name = "braid-run-traps",
                                 .anchor = "gpu.module",
                                 .dialects = (const char *const[]){"llvm", "scf", NULL},
                                 .run = run};
