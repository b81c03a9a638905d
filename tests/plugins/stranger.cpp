// A compiler's dialects and passes, of which Braid is told nothing. One of each has a name of
// Flang's.

#include <mlir/IR/Builders.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/ExtensibleDialect.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Pass/PassManager.h>
#include <mlir/Tools/Plugins/DialectPlugin.h>
#include <mlir/Tools/Plugins/PassPlugin.h>

#include <thread>

using namespace mlir;

#define PASS(Name, flag)                                    \
  struct Name : PassWrapper<Name, OperationPass<>> {        \
    MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Name)      \
    StringRef getArgument() const override { return flag; } \
    void runOnOperation() override;                         \
  };                                                        \
  void Name::runOnOperation()

namespace {

void mark(Operation *op, int64_t number) {
  op->setAttr("stranger.mark", Builder(op->getContext()).getI64IntegerAttr(number));
}

void measureChildren(Operation *module) {
  for (Operation &child : module->getRegion(0).getOps())
    mark(&child, child.getNumRegions());
}

// These three may be split.
PASS(Measure, "stranger-measure") { measureChildren(getOperation()); }
PASS(Namesake, "cg-rewrite") { measureChildren(getOperation()); }
PASS(Nameless, "") { measureChildren(getOperation()); }

// These two may not.
PASS(Number, "stranger-number") {
  for (auto [index, child] : llvm::enumerate(getOperation()->getRegion(0).getOps()))
    mark(&child, static_cast<int64_t>(index));
}
PASS(Add, "stranger-add") {
  getOperation()->getRegion(0).front().push_back(ModuleOp::create(getOperation()->getLoc(), "new"));
}

// These two must take turns.
PASS(MarkParent, "stranger-mark-parent") { mark(getOperation()->getParentOp(), 1); }
const std::thread::id mainThread = std::this_thread::get_id();
PASS(NeedMain, "stranger-need-main") {
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
  if (std::this_thread::get_id() != mainThread)
    abort();
}

void addPasses() {
  PassRegistration<Measure>();
  PassRegistration<Namesake>();
  PassRegistration<Number>();
  PassRegistration<Add>();
  PassRegistration<MarkParent>();
  PassRegistration<NeedMain>();
  PassPipelineRegistration<>("stranger-nameless", "", [](OpPassManager &manager) {
    manager.addPass(std::make_unique<Nameless>());
  });
}

void addDialects(DialectRegistry *registry) {
  for (StringRef name : {"stranger", "fir"})
    registry->insertDynamic(name, [](MLIRContext *, DynamicDialect *dialect) {
      auto accept = [](Operation *) { return success(); };
      dialect->registerDynamicOp(DynamicOpDefinition::get("marker", dialect, accept, accept));
    });
}

} // namespace

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "stranger", "1", addPasses};
}

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "stranger", "1", addDialects};
}
