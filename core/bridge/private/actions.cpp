// The greedy driver tells a handler that a round is to run, but not whether it will go round again.
// That is in a local variable, which is the first thing that the round's closure refers to.

#include "bridge/actions.h"

#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Pass.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>

using namespace mlir;

namespace {

using Work = function_ref<void()>;

bool isRound(const tracing::Action &action) {
  return action.getTag() == "GreedyPatternRewriteIteration";
}

bool *flagOf(Work round) { return *reinterpret_cast<bool **>(round.callable); }

void call(void *work) { (*static_cast<Work *>(work))(); }

// The driver erases a dead op in its first round, and finds nothing to do in its second.
bool testLayout() {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  OpBuilder builder(&context);
  OwningOpRef<ModuleOp> module = ModuleOp::create(builder.getUnknownLoc());
  builder.setInsertionPointToStart(module->getBody());
  UnrealizedConversionCastOp::create(builder, module->getLoc(), builder.getI1Type(), ValueRange());
  std::vector<char> seen;
  context.registerActionHandler([&](Work work, const tracing::Action &action) {
    if (!isRound(action))
      return work();
    const char *flag = reinterpret_cast<const char *>(flagOf(work));
    seen.push_back(*flag);
    work();
    seen.push_back(*flag);
  });
  return succeeded(applyPatternsGreedily(*module, {})) && seen == std::vector<char>{0, 1, 1, 0};
}

} // namespace

void braid__context_set_action_hooks(MlirContext context, const ActionHooks *hooks) {
  if (!hooks)
    return unwrap(context)->registerActionHandler(nullptr);
  unwrap(context)->registerActionHandler([hooks](Work work, const tracing::Action &action) {
    if (const auto *execution = dyn_cast<PassExecutionAction>(&action))
      hooks->pass(wrap(const_cast<Pass *>(&execution->getPass())), wrap(execution->getOp()), call,
                  &work);
    else if (isRound(action))
      hooks->round(wrap(cast<Region *>(action.getContextIRUnits()[0])->getParentOp()), flagOf(work),
                   call, &work);
    else
      work();
  });
}

bool braid__greedy_layout_holds() { return testLayout(); }
