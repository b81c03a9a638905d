// A plugin for mlir-opt that knows nothing of Braid: one dialect, and passes that use it, read a
// parent's analysis and emit remarks.

#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/ExtensibleDialect.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Tools/Plugins/DialectPlugin.h>
#include <mlir/Tools/Plugins/PassPlugin.h>
#if LLVM_VERSION_MAJOR >= 22
#include <mlir/IR/Remarks.h>
#endif

using namespace mlir;

namespace {

struct Census {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Census)
  explicit Census(Operation *op) : children(llvm::range_size(op->getRegion(0).getOps())) {}
  size_t children;
};

struct Report : PassWrapper<Report, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Report)
  StringRef getArgument() const override { return "plugin-report"; }

  void runOnOperation() override {
    Location location = getOperation()->getLoc();
    if (!getOperation()->getParentOp())
      getAnalysis<Census>();
    else if (auto census = getCachedParentAnalysis<Census>())
      emitWarning(location) << "one of " << census->get().children;
#if LLVM_VERSION_MAJOR >= 22
    remark::passed(location, remark::RemarkOpts::name("Seen").category("census"));
#endif
    emitRemark(location) << "seen";
    markAllAnalysesPreserved();
  }
};

void addDialect(DialectRegistry *registry) {
  registry->insertDynamic("plugin", [](MLIRContext *, DynamicDialect *dialect) {
    auto accept = [](Operation *) { return success(); };
    dialect->registerDynamicOp(DynamicOpDefinition::get("marker", dialect, accept, accept));
  });
}

} // namespace

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "test", "1", [] { PassRegistration<Report>(); }};
}

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "test", "1", addDialect};
}
