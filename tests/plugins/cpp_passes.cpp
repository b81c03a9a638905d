// Nothing here calls Braid. Each pass is written as it would be for mlir-opt.

#include "cpp_passes.h"

#include <braid/threading.hpp>

#include <mlir/IR/DialectResourceBlobManager.h>
#include <mlir/IR/SymbolTable.h>
#include <mlir/IR/Threading.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Pass/PassManager.h>
#include <mlir/Tools/Plugins/PassPlugin.h>

#include <thread>

using namespace mlir;

namespace {

// Options are members, which a copy must make anew.
#define TEST_PASS(Name, argument)                    \
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Name) \
  Name() = default;                                  \
  Name(const Name &other) : PassWrapper(other) {}    \
  StringRef getArgument() const override { return argument; }

template <typename Self> using AnyOpPass = PassWrapper<Self, OperationPass<>>;

OpPassManager parse(StringRef text) {
  OpPassManager pipeline(OpPassManager::Nesting::Implicit);
  if (failed(parsePassPipeline(text, pipeline)))
    llvm::report_fatal_error("a test's pipeline does not parse");
  return pipeline;
}

bool isIsolated(Operation *op) { return op->hasTrait<OpTrait::IsIsolatedFromAbove>(); }

// The isolated children, or with `deep` the outermost isolated ops that are not symbol tables.
void findTargets(Operation *parent, bool deep, std::vector<Operation *> &targets) {
  for (Region &region : parent->getRegions())
    for (Operation &op : region.getOps()) {
      if (deep && op.hasTrait<OpTrait::SymbolTable>())
        findTargets(&op, deep, targets);
      else if (isIsolated(&op))
        targets.push_back(&op);
    }
}

// Runs a pipeline on many ops at once.
struct Fan : AnyOpPass<Fan> {
  TEST_PASS(Fan, "cpp-fan")
  Option<std::string> text{*this, "pipeline"};
  // loop, failable-loop, threads, pool or serial
  Option<std::string> from{*this, "from", llvm::cl::init("loop")};
  Option<bool> copies{*this, "copy"}, deep{*this, "deep"}, undeclared{*this, "undeclared"};
  Option<bool> overlaps{*this, "overlap"}; // every call is on the first target

  void getDependentDialects(DialectRegistry &registry) const override {
    if (!undeclared)
      parse(text).getDependentDialects(registry);
  }

  void runOnOperation() override {
    OpPassManager shared = parse(text);
    std::vector<Operation *> targets;
    findTargets(getOperation(), deep, targets);
    std::atomic<bool> anyFailed = false;
    forEach(targets.size(), [&](size_t index) {
      std::optional<OpPassManager> own;
      Operation *target = targets[overlaps ? 0 : index];
      LogicalResult result = runPipeline(copies ? own.emplace(shared) : shared, target);
      if (failed(result))
        anyFailed = true;
      if (failed(result) && from == "failable-loop")
        emitError(target->getLoc(), "cpp-fan: giving up");
      return result;
    });
    if (anyFailed)
      signalPassFailure();
  }

  void forEach(size_t count, function_ref<LogicalResult(size_t)> body) {
    MLIRContext *context = &getContext();
    std::atomic<size_t> next = 0;
    auto drain = [&] {
      for (size_t index = 0; (index = next++) < count;)
        (void)body(index);
    };
    constexpr int numThreads = 3;
    if (from == "failable-loop") {
      (void)failableParallelForEachN(context, 0, count, body);
    } else if (from == "loop") {
      parallelFor(context, 0, count, [&](size_t index) { (void)body(index); });
    } else if (from == "serial" || !context->isMultithreadingEnabled()) {
      drain();
    } else if (from == "pool") {
      llvm::ThreadPoolTaskGroup group(context->getThreadPool());
      for (int i = 0; i < numThreads; i++)
        group.async(drain);
    } else {
      std::vector<std::thread> threads(numThreads);
      for (std::thread &thread : threads)
        thread = std::thread(drain);
      for (std::thread &thread : threads)
        thread.join();
    }
  }
};

// Each clone makes a pipeline of its own the first time that it runs, and keeps it. With `brief`,
// it makes one for each op, on the "stack" or the "heap".
struct Keep : AnyOpPass<Keep> {
  TEST_PASS(Keep, "cpp-keep")
  Option<std::string> text{*this, "pipeline"}, brief{*this, "brief"};
  Option<bool> twice{*this, "twice"}; // it has two pipelines that are alike
  std::vector<OpPassManager> pipelines;

  void getDependentDialects(DialectRegistry &registry) const override {
    parse(text).getDependentDialects(registry);
  }
  void run(OpPassManager &pipeline) {
    if (failed(runPipeline(pipeline, getOperation())))
      signalPassFailure();
  }
  void runOnOperation() override {
    if (brief == "stack") {
      OpPassManager pipeline = parse(text);
      return run(pipeline);
    }
    if (pipelines.empty())
      pipelines.assign(twice ? 2 : 1, parse(text));
    for (OpPassManager &pipeline : pipelines)
      run(pipeline);
    if (brief == "heap")
      pipelines.clear();
  }
};

// Runs a pipeline in a PassManager of its own.
struct OwnManager : AnyOpPass<OwnManager> {
  TEST_PASS(OwnManager, "cpp-own-manager")
  Option<std::string> text{*this, "pipeline"};

  void getDependentDialects(DialectRegistry &registry) const override {
    parse(text).getDependentDialects(registry);
  }
  void runOnOperation() override {
    PassManager manager(&getContext());
    if (failed(parsePassPipeline(text, manager)) || failed(manager.run(getOperation())))
      signalPassFailure();
  }
};

// Gives a warning at each op, or an error at those that are named; and may do so on initializing.
struct Say : AnyOpPass<Say> {
  TEST_PASS(Say, "cpp-say")
  ListOption<std::string> failsAt{*this, "fail-at"};
  Option<std::string> onInitialize{*this, "on-initialize"}; // warn or fail

  LogicalResult initialize(MLIRContext *context) override {
    if (onInitialize == "fail")
      return emitError(UnknownLoc::get(context), "cpp-say: cannot initialize");
    if (onInitialize == "warn")
      emitWarning(UnknownLoc::get(context), "cpp-say: initializing");
    return success();
  }
  void runOnOperation() override {
    auto symbol = getOperation()->getAttrOfType<StringAttr>("sym_name");
    StringRef name = symbol ? symbol.getValue() : "";
    if (llvm::is_contained(failsAt, name)) {
      emitError(getOperation()->getLoc()) << "cpp-say: failing on @" << name;
      return signalPassFailure();
    }
    emitWarning(getOperation()->getLoc()) << "cpp-say: @" << name;
    markAllAnalysesPreserved();
  }
};

// Makes two resources that want the same name, and keeps only the second. Its data is the op's
// symbol, so that a resource on the wrong op shows.
struct MakeResource : AnyOpPass<MakeResource> {
  TEST_PASS(MakeResource, "cpp-resource")
  Option<std::string> name{*this, "name", llvm::cl::init("blob")};
  Option<bool> shows{*this, "show"};
  Option<bool> reads{*this, "read"}; // copies the name that it got to an attribute and a remark

  void runOnOperation() override {
    Operation *op = getOperation();
    auto symbol = op->getAttrOfType<StringAttr>("sym_name");
    StringRef bytes = symbol ? symbol.getValue() : "?";
    auto type = RankedTensorType::get({static_cast<int64_t>(bytes.size())},
                                      IntegerType::get(&getContext(), 8));
    for (int i = 0; i < 2; i++)
      op->setAttr("cpp.data",
                  DenseResourceElementsAttr::get(type, name,
                                                 HeapAsmResourceBlob::allocateAndCopyInferAlign(
                                                     ArrayRef<char>(bytes.data(), bytes.size()))));
    if (shows)
      op->emitRemark() << "holds " << op->getAttr("cpp.data");
    if (!reads)
      return;
    StringRef key =
        op->getAttrOfType<DenseResourceElementsAttr>("cpp.data").getRawHandle().getKey();
    op->setAttr("cpp.name", StringAttr::get(&getContext(), key.upper()));
    emitRemark(op->getLoc()) << "named " << key;
  }
};

// Makes a resource when it is initialized, and adds that to a list on each op.
struct Stamp : AnyOpPass<Stamp> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Stamp)
  Stamp() = default;
  Stamp(const Stamp &other) : PassWrapper(other), stamp(other.stamp) {}
  StringRef getArgument() const override { return "cpp-stamp"; }
  Option<unsigned> value{*this, "value"};
  Attribute stamp;

  LogicalResult initialize(MLIRContext *context) override {
    stamp = DenseUI32ResourceElementsAttr::get(
        RankedTensorType::get({1}, IntegerType::get(context, 32, IntegerType::Unsigned)), "blob",
        HeapAsmResourceBlob::allocateAndCopyInferAlign(ArrayRef<uint32_t>(value.getValue())));
    emitRemark(UnknownLoc::get(context)) << "made " << stamp;
    return success();
  }
  void runOnOperation() override {
    auto old = getOperation()->getAttrOfType<ArrayAttr>("cpp.stamps");
    llvm::SetVector<Attribute> list(llvm::from_range, old ? old.getValue() : ArrayRef<Attribute>());
    list.insert(stamp);
    getOperation()->setAttr("cpp.stamps", ArrayAttr::get(&getContext(), list.getArrayRef()));
  }
};

// Adds its op's symbol to a list on the parent, and declares that it does.
struct Enrol : AnyOpPass<Enrol> {
  TEST_PASS(Enrol, "cpp-enrol")
  Option<bool> undeclared{*this, "undeclared"};

  void getDependentDialects(DialectRegistry &registry) const override {
    if (!undeclared)
      braid::declare(registry, BRAID_THREADING_WRITES_PARENT);
  }
  void runOnOperation() override {
    Operation *parent = getOperation()->getParentOp();
    auto old = parent->getAttrOfType<ArrayAttr>("cpp.enrolled");
    SmallVector<Attribute> list(old ? old.getValue() : ArrayRef<Attribute>());
    list.push_back(getOperation()->getAttr("sym_name"));
    parent->setAttr("cpp.enrolled", ArrayAttr::get(&getContext(), list));
  }
};

// Two analyses that hold a number: one that outlives any pass, and an ordinary one.
struct Lasting {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Lasting)
  explicit Lasting(Operation *) {}
  bool isInvalidated(const AnalysisManager::PreservedAnalyses &) { return false; }
  int value = 0;
};

struct Ordinary {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Ordinary)
  explicit Ordinary(Operation *) {}
  int value = 0;
};

// Sets both, on its op and on every isolated op under it.
struct SetAnalyses : AnyOpPass<SetAnalyses> {
  TEST_PASS(SetAnalyses, "cpp-set")

  void runOnOperation() override {
    getAnalysis<Lasting>().value = getAnalysis<Ordinary>().value = 1;
    getOperation()->walk([&](Operation *op) {
      if (op != getOperation() && isIsolated(op))
        getChildAnalysis<Lasting>(op).value = getChildAnalysis<Ordinary>(op).value = 2;
    });
    markAllAnalysesPreserved();
  }
};

struct GetAnalyses : AnyOpPass<GetAnalyses> {
  TEST_PASS(GetAnalyses, "cpp-get")

  void runOnOperation() override {
    auto valueOf = [](auto cached) { return cached ? cached->get().value : 0; };
    InFlightDiagnostic report = emitWarning(getOperation()->getLoc());
    report << "lasting " << valueOf(getCachedAnalysis<Lasting>()) << ", ordinary "
           << valueOf(getCachedAnalysis<Ordinary>());
    for (Operation *above = getOperation(); (above = above->getParentOp());)
      report << ", above " << valueOf(getCachedParentAnalysis<Ordinary>(above));
    markAllAnalysesPreserved();
  }
};

template <typename... Passes> void registerEach() { (PassRegistration<Passes>(), ...); }

} // namespace

void register_cpp_passes() {
  registerEach<Fan, Keep, OwnManager, Say, MakeResource, Stamp, Enrol, SetAnalyses, GetAnalyses>();
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "cpp-passes", "1", register_cpp_passes};
}
