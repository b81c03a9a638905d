// A project's own braid-opt: one upstream dialect, and a dialect and a pass of its own.

#include <braid/driver.h>

#include <mlir/CAPI/IR.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/ExtensibleDialect.h>
#include <mlir/Pass/Pass.h>

using namespace mlir;

namespace {

struct StripProbes : PassWrapper<StripProbes, OperationPass<func::FuncOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(StripProbes)
  StringRef getArgument() const override { return "strip-probes"; }

  void runOnOperation() override {
    getOperation().walk([](Operation *op) {
      if (op->getName().getStringRef() == "my.probe")
        op->erase();
    });
  }
};

void defineOps(MLIRContext *, DynamicDialect *dialect) {
  auto accept = [](Operation *) { return success(); };
  dialect->registerDynamicOp(DynamicOpDefinition::get("probe", dialect, accept, accept));
}

} // namespace

int main(int argc, char **argv) {
  DialectRegistry registry;
  registry.insert<func::FuncDialect>();
  registry.insertDynamic("my", defineOps);
  PassRegistration<StripProbes>();
  return braid_opt_main(argc, argv, "my-opt", wrap(&registry));
}
