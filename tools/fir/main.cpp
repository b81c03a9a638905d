// braid-fir-opt: Flang's dialects and passes, on Braid's driver.

#include <braid/driver.h>
#include <braid/gpu.h>

#include <flang/Optimizer/Dialect/Support/FIRContext.h>
#include <flang/Optimizer/Dialect/Support/KindMapping.h>
#include <flang/Optimizer/OpenACC/Passes.h>
#include <flang/Optimizer/Passes/Pipelines.h>
#include <flang/Optimizer/Support/DataLayout.h>
#include <flang/Optimizer/Support/InitFIR.h>
#include <mlir/CAPI/IR.h>

using namespace mlir;

namespace {

// What tco does before its first pass. It loads all of Flang's dialects, each of which brings
// patterns to canonicalize, and it describes the host in the module's attributes.
struct TargetHost : PassWrapper<TargetHost, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(TargetHost)
  StringRef getName() const override { return "TargetHost"; }
  StringRef getArgument() const override { return "flang-target-host"; }
  StringRef getDescription() const override { return "Prepare a module for the host, as tco does"; }

  void getDependentDialects(DialectRegistry &needs) const override {
    fir::support::registerDialects(needs);
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    DictionaryAttr before = module->getAttrDictionary();
    fir::KindMapping defaultKinds(&getContext());
    fir::setKindMapping(module, defaultKinds);
    fir::setTargetTriple(module, "native");
    fir::support::setMLIRDataLayoutFromAttributes(module, /*allowDefaultLayout=*/true);
    if (module->getAttrDictionary() == before)
      markAllAnalysesPreserved();
  }
};

void addO2(OpPassManager &pipeline) {
  MLIRToLLVMPassPipelineConfig settings(llvm::OptimizationLevel::O2);
  settings.AliasAnalysis = settings.EnableOpenMP = true;
  fir::registerDefaultInlinerPass(settings);

  // Flang adds passes only to a whole PassManager, so one holds the pipeline for a moment.
  MLIRContext unused(MLIRContext::Threading::DISABLED);
  PassManager holder(&unused);
  OpPassManager::Nesting nesting = pipeline.getNesting();
  holder.OpPassManager::operator=(std::move(pipeline));
  holder.setNesting(OpPassManager::Nesting::Implicit);
  holder.addPass(std::make_unique<TargetHost>());
  fir::createMLIRToLLVMPassPipeline(holder, settings);
  holder.setNesting(nesting);
  pipeline = std::move(holder);
}

} // namespace

int main(int argc, char **argv) {
  braid_handle_fatal_errors();
  DialectRegistry registry;
  fir::support::registerDialects(registry);
  fir::support::addFIRExtensions(registry);
  registry.insert<memref::MemRefDialect>();

  fir::support::registerMLIRPassesForFortranTools();
  fir::registerOptCodeGenPasses();
  fir::registerOptTransformPasses();
  fir::acc::registerFIROpenACCPasses();
  flangomp::registerFlangOpenMPPasses();
  hlfir::registerHLFIRPasses();
  PassRegistration<TargetHost>();
  PassPipelineRegistration<>("flang-O2", "Lower HLFIR to the LLVM dialect, as tco does", addO2);
  disableExternalNameConversion = true; // tco's default, which the flag can still change

  return braid_opt_main(argc, argv, "braid-fir-opt", wrap(&registry));
}
