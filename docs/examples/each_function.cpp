// A module pass that runs one pipeline on every function at once. It knows nothing of Braid.
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/Threading.h>
#include <mlir/Interfaces/FunctionInterfaces.h>
#include <mlir/Pass/PassManager.h>
#include <mlir/Tools/Plugins/PassPlugin.h>
#include <mlir/Transforms/Passes.h>

using namespace mlir;

struct EachFunction : PassWrapper<EachFunction, OperationPass<ModuleOp>> {
  EachFunction() = default;
  EachFunction(const EachFunction &other) : PassWrapper(other) {}
  StringRef getArgument() const override { return "each-function"; }
  Option<bool> serial{*this, "serial", llvm::cl::desc("Use a plain loop, to compare with")};

  void runOnOperation() override {
    OpPassManager pipeline;
    pipeline.addPass(createCanonicalizerPass());
    pipeline.addPass(createCSEPass());
    pipeline.addPass(createSCCPPass());
    pipeline.addPass(createCanonicalizerPass());

    auto functions = llvm::to_vector(getOperation().getOps<FunctionOpInterface>());
    auto optimize = [&](FunctionOpInterface function) { return runPipeline(pipeline, function); };
    if (serial ? !llvm::all_of(functions, [&](auto f) { return succeeded(optimize(f)); })
               : failed(failableParallelForEach(&getContext(), functions, optimize)))
      signalPassFailure();
  }
};

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "each-function", "1", [] { PassRegistration<EachFunction>(); }};
}
