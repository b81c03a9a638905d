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

llvm::cl::opt<llvm::codegenoptions::DebugInfoKind>
    debugInfo(llvm::cl::desc("Debug info that --flang-O2 adds:"),
              llvm::cl::init(llvm::codegenoptions::NoDebugInfo),
              llvm::cl::values(clEnumValN(llvm::codegenoptions::FullDebugInfo, "g", "all of it"),
                               clEnumValN(llvm::codegenoptions::DebugLineTablesOnly,
                                          "gline-tables-only", "line tables")));

// The driver's own flags.
llvm::cl::Option &flag(StringRef name) { return *llvm::cl::getRegisteredOptions().lookup(name); }
bool emitsObject() { return static_cast<llvm::cl::opt<bool> &>(flag("emit-object")); }
StringRef wantedTriple() { return static_cast<llvm::cl::opt<std::string> &>(flag("mtriple")); }

// What tco does before its first pass. It loads all of Flang's dialects, each of which brings
// patterns to canonicalize, and it describes the host in the module's attributes. For an object,
// what the front end has said of the target stays.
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
    bool keepsTarget = emitsObject() && module->hasAttr("llvm.target_triple");
    if (!keepsTarget) {
      fir::setKindMapping(module, defaultKinds);
      fir::setTargetTriple(module, wantedTriple().empty() ? "native" : wantedTriple());
    } else if (!wantedTriple().empty() &&
               llvm::Triple(wantedTriple()).getArch() != fir::getTargetTriple(module).getArch()) {
      emitError(module.getLoc()) << "the module was made for '"
                                 << fir::getTargetTriple(module).str()
                                 << "'; give flang -fc1 the same -triple";
      return signalPassFailure();
    }
    fir::support::setMLIRDataLayoutFromAttributes(module, /*allowDefaultLayout=*/true);
    if (module->getAttrDictionary() == before)
      markAllAnalysesPreserved();
  }
};

void addO2(OpPassManager &pipeline) {
  MLIRToLLVMPassPipelineConfig settings(llvm::OptimizationLevel::O2);
  settings.AliasAnalysis = settings.EnableOpenMP = true;
  settings.DebugInfo = debugInfo;
  fir::registerDefaultInlinerPass(settings);
  // An object must link with Flang's own. Otherwise names stay internal, as in tco.
  if (disableExternalNameConversion.getNumOccurrences() == 0)
    disableExternalNameConversion = !emitsObject();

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
