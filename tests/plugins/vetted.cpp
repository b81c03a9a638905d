// For mlir-opt and braid-opt: module passes that Braid is told it may split, each of which leans on
// one thing that a shard must provide; and `show-cached`, which says what the passes have left.

#include <braid/split.h>

#include <mlir/Analysis/DataLayoutAnalysis.h>
#include <mlir/IR/AsmState.h>
#include <mlir/IR/Builders.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/Dominance.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Tools/Plugins/PassPlugin.h>

#pragma weak braid_pass_allow_split

using namespace mlir;

namespace {

#define MODULE_PASS(Name, flag)                              \
  struct Name : PassWrapper<Name, OperationPass<ModuleOp>> { \
    MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Name)       \
    StringRef getArgument() const override { return flag; }  \
    void runOnOperation() override;                          \
  };                                                         \
  void Name::runOnOperation()

// Gives each symbol the number of ops in it.
MODULE_PASS(Measure, "measure") {
  for (SymbolOpInterface symbol : getOperation().getOps<SymbolOpInterface>()) {
    int size = 0;
    symbol->walk([&](Operation *) { size++; });
    symbol->setDiscardableAttr("x.size", Builder(&getContext()).getI32IntegerAttr(size));
  }
}

// Gives each op the own attributes of the symbol that it names in `x.names`.
MODULE_PASS(LookUp, "look-up") {
  getOperation()->walk([&](Operation *op) {
    auto name = op->getAttrOfType<SymbolRefAttr>("x.names");
    if (Operation *found = name ? SymbolTable::lookupSymbolIn(getOperation(), name) : nullptr)
      op->setDiscardableAttr("x.found", found->getAttrDictionary());
  });
}

// Gives each symbol a resource, all of which ask for one name.
MODULE_PASS(Attach, "attach") {
  auto type = RankedTensorType::get({1}, IntegerType::get(&getContext(), 32));
  for (SymbolOpInterface symbol : getOperation().getOps<SymbolOpInterface>())
    symbol->setDiscardableAttr(
        "x.blob", DenseI32ResourceElementsAttr::get(
                      type, "blob", HeapAsmResourceBlob::allocateAndCopyInferAlign(ArrayRef{7})));
}

MODULE_PASS(Mark, "mark-module") {
  getOperation()->setAttr("x.marked", UnitAttr::get(&getContext()));
}

// Erases every nested module, and so a shard's fences too.
MODULE_PASS(Flatten, "drop-modules") {
  for (ModuleOp inner : llvm::make_early_inc_range(getOperation().getOps<ModuleOp>()))
    inner.erase();
}

// Goes backwards, as the greedy driver may.
MODULE_PASS(Speak, "speak") {
  for (Operation &child : llvm::reverse(*getOperation().getBody()))
    if (child.hasAttr("x.speaks"))
      emitRemark(child.getLoc(), "spoken");
}

struct ChildCount {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ChildCount)
  explicit ChildCount(Operation *op) : children(llvm::range_size(op->getRegion(0).front())) {}
  size_t children;
};

MODULE_PASS(CountChildren, "count-children") {
  getAnalysis<ChildCount>();
  markAllAnalysesPreserved();
}

MODULE_PASS(ShowCached, "show-cached") {
  auto count = getCachedAnalysis<ChildCount>();
  emitRemark(getOperation().getLoc())
      << "dominance " << int(getCachedAnalysis<DominanceInfo>().has_value()) << ", layout "
      << int(getCachedAnalysis<DataLayoutAnalysis>().has_value()) << ", children "
      << (count ? count->get().children : 0);
  markAllAnalysesPreserved();
}

template <typename... Passes> void registerVetted() {
  (PassRegistration<Passes>(), ...);
  BraidSplitRule rule = {};
  rule.keeps_symbols = true;
  if (braid_pass_allow_split)
    (braid_pass_allow_split(Passes().getArgument().str().c_str(), &rule), ...);
}

} // namespace

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "vetted", "1", [] {
            registerVetted<Measure, LookUp, Attach, Mark, Flatten, Speak, CountChildren>();
            PassRegistration<ShowCached>();
          }};
}
