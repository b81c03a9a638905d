#include "toy.h"

#include <braid/driver.h>
#include <braid/io.h>
#include <braid/split.h>
#include <mlir/CAPI/IR.h>
#include <mlir/Transforms/Passes.h>

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  registry.insert<mlir::func::FuncDialect, toy::ToyDialect>();
  mlir::registerCanonicalizer();
  mlir::PassRegistration<toy::Lower>();
  mlir::PassRegistration<toy::Number>();

  BraidSplitRule rule = {};
  rule.keeps_symbols = true;
  braid_pass_allow_split("toy-lower", &rule);
  braid_dialect_declare_safe("toy",
                             BRAID_DIALECT_VERIFIES_LOCALLY | BRAID_DIALECT_REWRITES_LOCALLY |
                                 BRAID_DIALECT_PARSES_SAFELY | BRAID_DIALECT_PRINTS_SAFELY,
                             nullptr);
  return braid_opt_main(argc, argv, "toy-opt", wrap(&registry));
}
