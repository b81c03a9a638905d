/* A plugin with a race. The pass works on one function, and keeps its name in a static variable
 * while it cleans that function up. That is right only if no other function comes in between. */
#include <braid/dynamic.h>
#include <braid/ir.h>

#include <mlir-c/BuiltinAttributes.h>

static MlirStringRef current;

static void run(BraidPass *pass, MlirOperation function, void *data) {
  (void)data;
  current = braid_op_symbol(function);
  if (mlirLogicalResultIsFailure(
          braid_run_pipeline(pass, braid_pass_pipeline(pass, "clean-up"), function)))
    braid_pass_fail(pass);
  mlirOperationSetAttributeByName(function, mlirStringRefCreateFromCString("label"),
                                  mlirStringAttrGet(mlirOperationGetContext(function), current));
}

static const BraidOptionDef options[] = {
    {"clean-up", BRAID_OPTION_PIPELINE, "What to run first", .default_string = "cse"}, {0}};

static const BraidPassDef label = {.name = "label",
                                   .description = "Clean up each function, and label it",
                                   .options = options,
                                   .run = run};

BRAID_PLUGIN() { return braid_pass_register(&label); }
