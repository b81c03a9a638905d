#include "bridge/codegen.h"

#include <llvm/Analysis/LazyCallGraph.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/OptBisect.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/ObjCopy/ConfigManager.h>
#include <llvm/ObjCopy/ObjCopy.h>
#include <llvm/Object/Binary.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/StandardInstrumentations.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/IPO/FunctionImport.h>
#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Support.h>
#include <mlir/Dialect/LLVMIR/LLVMTypes.h>
#include <mlir/Target/LLVMIR/Export.h>

using namespace llvm;

namespace {

TargetMachine &machineOf(LLVMTargetMachineRef machine) {
  return *reinterpret_cast<TargetMachine *>(machine);
}

OptimizationLevel levelOf(char level) {
  const OptimizationLevel levels[] = {OptimizationLevel::O0, OptimizationLevel::O1,
                                      OptimizationLevel::O2, OptimizationLevel::O3,
                                      OptimizationLevel::Os, OptimizationLevel::Oz};
  return levels[StringRef("0123sz").find(level)];
}

StringRef functionOf(const Any &unit) {
  if (const auto *function = any_cast<const Function *>(&unit))
    return (*function)->getName();
  if (const auto *loop = any_cast<const Loop *>(&unit))
    return (*loop)->getHeader()->getParent()->getName();
  if (const auto *component = any_cast<const LazyCallGraph::SCC *>(&unit))
    return (*component)->begin()->getName();
  return "";
}

void watch(PassInstrumentationCallbacks &callbacks, PassWatcher watcher) {
  auto isShown = [](StringRef pass) {
    static const std::vector<StringRef> containers = {"PassManager", "PassAdaptor", "RepeatedPass",
                                                      "WrapperPass"};
    return !isSpecialPass(pass, containers);
  };
  auto end = [=](StringRef pass, auto &&...) {
    if (isShown(pass))
      watcher.end(watcher.data);
  };
  callbacks.registerBeforeNonSkippedPassCallback([=](StringRef pass, const Any &unit) {
    if (isShown(pass))
      watcher.begin(::wrap(pass), ::wrap(functionOf(unit)), watcher.data);
  });
  callbacks.registerAfterPassCallback(end);
  callbacks.registerAfterPassInvalidatedCallback(end);
}

// Code generation has no instrumentation, but most of its passes ask whether they may run.
struct FunctionWatcher : OptPassGate {
  explicit FunctionWatcher(PassWatcher watcher) : watcher(watcher) {}
  ~FunctionWatcher() override { leave(); }
  bool isEnabled() const override { return true; }

  bool shouldRunPass(StringRef, StringRef unit) const override {
    if (unit.consume_front("function (") && unit.consume_back(")") && unit != current) {
      leave();
      current = unit;
      watcher.begin(::wrap(StringRef("CodeGen")), ::wrap(unit), watcher.data);
    }
    return true;
  }

  void leave() const {
    if (!current.empty())
      watcher.end(watcher.data);
  }

  PassWatcher watcher;
  mutable std::string current;
};

} // namespace

MlirOperation braid__op_clone_without_regions(MlirOperation op) {
  return ::wrap(::unwrap(op)->cloneWithoutRegions());
}

uint64_t braid__type_repeats(MlirType type, MlirType *inner) {
  auto found = [&](mlir::Type element, uint64_t count) { return *inner = ::wrap(element), count; };
  if (auto array = dyn_cast<mlir::LLVM::LLVMArrayType>(::unwrap(type)))
    return found(array.getElementType(), array.getNumElements());
  if (auto vector = dyn_cast<mlir::VectorType>(::unwrap(type)); vector && !vector.isScalable())
    return found(vector.getElementType(), vector.getNumElements());
  auto pair = dyn_cast<mlir::LLVM::LLVMStructType>(::unwrap(type));
  ArrayRef<mlir::Type> body = pair ? pair.getBody() : ArrayRef<mlir::Type>();
  return body.size() == 2 && body[0] == body[1] && body[0].isIntOrFloat() ? found(body[0], 2) : 0;
}

LLVMModuleRef braid__translate(MlirOperation module, LLVMContextRef context) {
  return llvm::wrap(mlir::translateModuleToLLVMIR(::unwrap(module), *llvm::unwrap(context),
                                                  "LLVMDialectModule",
                                                  /*disableVerification=*/true)
                        .release());
}

LLVMValueRef braid__find_global(LLVMModuleRef code, MlirStringRef name) {
  return llvm::wrap(llvm::unwrap(code)->getNamedValue(::unwrap(name)));
}

LLVMValueRef braid__make_declaration(LLVMValueRef global) {
  auto *old = llvm::unwrap<GlobalValue>(global);
  Module *code = old->getParent();
  std::string name = old->getName().str();
  bool isLocal = old->isDSOLocal();
  GlobalValue::VisibilityTypes visibility = old->getVisibility();
  if (!convertToDeclaration(*old))
    old->eraseFromParent();
  GlobalValue *declaration = code->getNamedValue(name);
  declaration->setDSOLocal(isLocal);
  declaration->setVisibility(visibility);
  return llvm::wrap(declaration);
}

void braid__set_bytes(LLVMValueRef global, MlirStringRef bytes) {
  auto *variable = llvm::unwrap<GlobalVariable>(global);
  variable->setAlignment(variable->getDataLayout().getPreferredAlign(variable));
  variable->replaceInitializer(
      ConstantDataArray::getString(variable->getContext(), ::unwrap(bytes), /*AddNull=*/false));
}

void braid__place_far(LLVMValueRef global) {
  llvm::unwrap<GlobalVariable>(global)->setCodeModel(CodeModel::Large);
}

LLVMTargetMachineRef braid__machine_create(const BraidObjectOptions *options, uint64_t near_bytes) {
  constexpr std::optional<CodeModel::Model> reaches[] = {std::nullopt, CodeModel::Medium,
                                                         CodeModel::Large};
  constexpr Reloc::Model models[] = {Reloc::PIC_, Reloc::Static, Reloc::DynamicNoPIC};
  Triple triple(options->triple);
  std::string ignored;
  TargetOptions settings;
  settings.UseInitArray = true;
  settings.EmulatedTLS = triple.hasDefaultEmulatedTLS();
  settings.EmitCallSiteInfo = options->level != '0';
  TargetMachine *machine =
      TargetRegistry::lookupTarget(triple, ignored)
          ->createTargetMachine(
              triple, options->cpu, options->features, settings, models[options->relocation],
              reaches[options->code_model],
              static_cast<CodeGenOptLevel>(levelOf(options->level).getSpeedupLevel()));
  machine->setLargeDataThreshold(near_bytes);
  return reinterpret_cast<LLVMTargetMachineRef>(machine);
}

bool braid__machine_knows_cpu(LLVMTargetMachineRef machine, const char *cpu) {
  return machineOf(machine).getMCSubtargetInfo()->isCPUStringValid(cpu);
}

bool braid__machine_knows_feature(LLVMTargetMachineRef machine, MlirStringRef feature) {
  return any_of(machineOf(machine).getMCSubtargetInfo()->getAllProcessorFeatures(),
                [&](const SubtargetFeatureKV &each) { return ::unwrap(feature) == each.Key; });
}

bool braid__machine_makes_elf(LLVMTargetMachineRef machine) {
  return machineOf(machine).getTargetTriple().isOSBinFormatELF();
}

void braid__optimize(LLVMModuleRef code, LLVMTargetMachineRef machine, char level,
                     PassWatcher watcher) {
  PipelineTuningOptions tuning;
  tuning.LoopUnrolling = tuning.LoopInterleaving = tuning.SLPVectorization =
      levelOf(level).getSpeedupLevel() > 1;
  tuning.LoopVectorization = tuning.SLPVectorization && level != 'z';
  PassInstrumentationCallbacks callbacks;
  OptNoneInstrumentation optNone(/*DebugLogging=*/false);
  optNone.registerCallbacks(callbacks);
  watch(callbacks, watcher);

  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  PassBuilder builder(&machineOf(machine), tuning, std::nullopt, &callbacks);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  builder.buildPerModuleDefaultPipeline(levelOf(level)).run(*llvm::unwrap(code), modules);
}

bool braid__generate(LLVMModuleRef code, LLVMTargetMachineRef machine, PassWatcher watcher,
                     MlirStringCallback write, void *data) {
  Module &module = *llvm::unwrap(code);
  SmallString<0> object;
  raw_svector_ostream stream(object);
  legacy::PassManager passes;
  passes.add(new TargetLibraryInfoWrapperPass(module.getTargetTriple()));
  passes.add(createTargetTransformInfoWrapperPass(machineOf(machine).getTargetIRAnalysis()));
  if (machineOf(machine).addPassesToEmitFile(passes, stream, nullptr, CodeGenFileType::ObjectFile))
    return false;
  FunctionWatcher gate(watcher);
  module.getContext().setOptPassGate(gate);
  passes.run(module);
  module.getContext().setOptPassGate(getGlobalPassGate());
  write(::wrap(object.str()), data);
  return true;
}

bool braid__localize(MlirStringRef object, const MlirStringRef *symbols, size_t count,
                     MlirStringCallback write, void *data) {
  objcopy::ConfigManager settings;
  for (MlirStringRef symbol : ArrayRef(symbols, count))
    cantFail(settings.Common.SymbolsToLocalize.addMatcher(objcopy::NameOrPattern::create(
        ::unwrap(symbol), objcopy::MatchStyle::Literal, [](Error error) { return error; })));
  SmallString<0> result;
  raw_svector_ostream stream(result);
  auto binary = object::createBinary(MemoryBufferRef(::unwrap(object), "object"));
  Error error =
      binary ? objcopy::executeObjcopyOnBinary(settings, **binary, stream) : binary.takeError();
  bool succeeded = !error;
  if (error)
    result = toString(std::move(error));
  write(::wrap(result.str()), data);
  return succeeded;
}
