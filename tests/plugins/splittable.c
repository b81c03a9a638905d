/* Two module passes that are vetted for splitting, one of them wrongly.
 *
 * test-each goes through the module's children. It remarks `say` on each, stops with an error at
 * the one named `fail-at`, and takes the terminator from the one named `break`. test-number gives
 * each child its place in the module. */
#include <braid/analysis.h>
#include <braid/ir.h>
#include <braid/pass.h>
#include <braid/split.h>
#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>

#include <string.h>

static bool is_named_by(BraidPass *pass, const char *option, MlirOperation op) {
  MlirStringRef name = mlirStringRefCreateFromCString(braid_pass_string(pass, option));
  return name.length > 0 && mlirStringRefEqual(name, braid_op_symbol(op));
}

static void visit_each(BraidPass *pass, MlirOperation module, __attribute__((unused)) void *data) {
  BRAID_EACH_CHILD (child, module) {
    MlirLocation location = mlirOperationGetLocation(child);
    if (is_named_by(pass, "fail-at", child)) {
      braid_emit(location, MlirDiagnosticError, "told to fail");
      braid_pass_fail(pass);
      return;
    }
    if (*braid_pass_string(pass, "say"))
      braid_emit(location, MlirDiagnosticRemark, "%s", braid_pass_string(pass, "say"));
    braid_pass_count(pass, 0, 1);
    if (is_named_by(pass, "break", child))
      mlirOperationDestroy(
          mlirBlockGetTerminator(mlirRegionGetFirstBlock(mlirOperationGetRegion(child, 0))));
  }
}

static void number(BraidPass *pass, MlirOperation module, __attribute__((unused)) void *data) {
  MlirType i32 = mlirIntegerTypeGet(braid_pass_context(pass), 32);
  int64_t place = 0;
  BRAID_EACH_CHILD (child, module)
    mlirOperationSetDiscardableAttributeByName(child, mlirStringRefCreateFromCString("place"),
                                               mlirIntegerAttrGet(i32, place++));
}

static const BraidPassDef each_pass = {
    .name = "test-each",
    .options = (const BraidOptionDef[]){{"say", BRAID_OPTION_STRING, .default_string = ""},
                                        {"fail-at", BRAID_OPTION_STRING, .default_string = ""},
                                        {"break", BRAID_OPTION_STRING, .default_string = ""},
                                        {0}},
    .statistics = (const BraidStatisticDef[]){{.name = "children"}, {0}},
    .run = visit_each};

static const BraidPassDef number_pass = {.name = "test-number", .run = number};

BRAID_PLUGIN() {
  braid_pass_register(&each_pass);
  braid_pass_register(&number_pass);
  braid_pass_allow_split(number_pass.name, NULL);
  return braid_pass_allow_split(each_pass.name, &(BraidSplitRule){.keeps_symbols = true});
}
