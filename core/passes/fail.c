/* braid-fail, an instrument: a pass that fails or crashes where it is told to. */
#include "passes/builtin.h"

static void fail_at(BraidPass *pass, MlirOperation op) {
  if (braid_pass_bool(pass, "crash"))
    abort();
  MlirStringRef symbol = braid_op_symbol(op);
  braid_emit(mlirOperationGetLocation(op), MlirDiagnosticError, "braid-fail: failing on '%.*s'",
             BRAID_REF_ARGS(symbol.data ? symbol : braid__op_name(op)));
  braid_pass_fail(pass);
}

static MlirWalkResult fail_if_named(MlirOperation op, void *pass) {
  if (braid__op_is_named(op, braid_pass_list(pass, "op-name")))
    fail_at(pass, op);
  return MlirWalkResultAdvance;
}

static void run(BraidPass *pass, MlirOperation op, void *data) {
  (void)data;
  if (*braid_pass_list(pass, "op-name"))
    mlirOperationWalk(op, fail_if_named, pass, MlirWalkPreOrder);
  else
    fail_at(pass, op);
  braid_pass_preserve_all(pass);
}

const BraidPassDef braid__fail_pass = {
    .name = "braid-fail",
    .description = "Instrument: report an error at each named op, or abort",
    .options =
        (const BraidOptionDef[]){
            {.name = "op-name",
             .type = BRAID_OPTION_LIST,
             .description = "Symbols or op names to fail at; by default the pass's own op"},
            {.name = "crash", .type = BRAID_OPTION_BOOL, .description = "Abort instead"},
            {0}},
    .run = run,
};
