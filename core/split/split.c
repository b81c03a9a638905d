/* Deciding whether a pass is split, and which of the passes after it are fused with it. */
#include "split/split.h"

#include "bridge/actions.h"
#include "bridge/dialects.h"
#include "bridge/passes.h"
#include "split/advice.h"
#include "split/speculation.h"

struct Split {
  const Frame *frame;
  Plan *plan;
  size_t index;
  BraidPass *const *passes;
  size_t length;
  Rollback *rollback;
  Shards shards;
  Text why_whole;
  Advice advice;
};

const char *braid__obstacle_to_splitting(const Frame *frame) {
  const Run *run = frame->run;
  if (run->info.is_serial || braid_scheduler_is_sequential(run->runner->scheduler))
    return "the run has one thread";
  if (run->plans.instrumentor)
    return "MLIR's instrumentation is watching";
  return run->info.manager.ptr ? NULL : "MLIR's pass manager is running it";
}

static bool is_watched(const BraidRunner *runner) {
  return runner->num_instruments > runner->num_bystanders;
}

bool braid__may_fuse_steps(const Frame *frame) {
  const BraidRunner *runner = frame->run->runner;
  return runner->splitting != BRAID_SPLIT_NEVER && !is_watched(runner) &&
         !braid__obstacle_to_splitting(frame);
}

static const char *why_pass_is_whole(const BraidPass *pass) {
  Vetting vetting = pass->prototype->vetting;
  if (!vetting.rule)
    return vetting.why_whole ? vetting.why_whole : "it is not vetted";
  return pass->view.threading == BRAID_THREADING_ANY ? NULL : "it must run serially";
}

/* Conditions on the module are checked only before the first pass, and symbol uses only after the
 * last. */
static bool may_follow(const BraidPass *previous, const Step *step, MlirOperation module) {
  const BraidPass *next = step->prototype;
  if (braid__step_is_stage(step) || why_pass_is_whole(next) ||
      !braid__mlir_pass_accepts(next->view.mlir, module))
    return false;
  const BraidSplitRule *before = previous->prototype->vetting.rule, *after = next->vetting.rule;
  return before->keeps_symbols && !braid__rule_adds_symbols(before) &&
         !braid__rule_adds_symbols(after) && !after->unless_ops && !after->objection;
}

static const char *why_not_tried(const Split *split) {
  const char *reason = why_pass_is_whole(split->passes[0]);
  if (reason)
    return reason;
  if (split->frame->run->runner->splitting == BRAID_SPLIT_NEVER)
    return "splitting is off";
  return split->rollback->step == split->index && split->rollback->why_whole
             ? split->rollback->why_whole
             : braid__obstacle_to_splitting(split->frame);
}

static const char *why_shards_will_not_do(const Split *split) {
  if (split->shards.has_copies && split->passes[0]->view.num_statistics > 0 &&
      is_watched(split->frame->run->runner))
    return "its statistics would count the symbols that shards are lent";
  if (braid__cpp_analyses_kinds(split->frame->analyses->cpp) & KIND_OTHER)
    return "the module has an analysis that a checkpoint would not restore";
  return braid__greedy_layout_holds() ? NULL : "Braid cannot follow this MLIR's greedy driver";
}

static bool plan_shards(Split *split) {
  const char *reason = why_not_tried(split);
  if (!reason && !braid__shards_plan(&split->shards, split->frame,
                                     split->passes[0]->prototype->vetting.rule, &split->why_whole))
    return false;
  if (reason || (reason = why_shards_will_not_do(split)))
    braid__text_puts(&split->why_whole, reason);
  return !reason;
}

static bool may_verify_in_shards(const Frame *frame) {
  MlirContext context = mlirOperationGetContext(frame->op);
  return !frame->run->info.verifies ||
         !braid__loaded_dialect_without(context, BRAID_DIALECT_VERIFIES_LOCALLY).data;
}

Split *braid__split_plan(const Frame *frame, Plan *plan, Instances *instances, size_t index,
                         Rollback *rollback) {
  Split *split = BRAID_NEW(Split);
  *split = (Split){frame, plan, index, &instances->of[index], .rollback = rollback};
  if (!plan_shards(split)) {
    if (braid_scheduler_trace(frame->run->runner->scheduler))
      split->advice = braid__advice_for(frame, plan, split->passes[0]);
    return split;
  }
  split->length = 1;
  if (!braid__may_fuse_steps(frame) || !may_verify_in_shards(frame))
    return split;
  for (size_t next = index + 1;
       next < plan->steps.count && next != rollback->step &&
       may_follow(instances->of[next - 1], &plan->steps.items[next], frame->op);
       next++)
    split->length++;
  return split;
}

void braid__split_destroy(Split *split) {
  braid__shards_destroy(&split->shards);
  free(split->why_whole.data);
  free(split);
}

size_t braid__split_length(const Split *split) { return split->length; }

void braid__split_note(const Split *split, BraidScope *scope) {
  if (split->length > 0) {
    braid__shards_note(&split->shards, scope);
    return;
  }
  braid__scope_note(scope, (BraidTraceArg){"whole", .text = split->why_whole.data,
                                           .length = split->why_whole.length});
  braid__advice_note(&split->advice, scope);
}

bool braid__split_run(Split *split) {
  Rollback rollback =
      braid__speculate(split->frame, split->plan, split->passes, split->length, &split->shards);
  if (!braid__is_rollback(rollback))
    return true;
  *split->rollback = (Rollback){split->index + rollback.step, rollback.why_whole};
  split->length = 0;
  if (rollback.why_whole)
    braid__text_puts(&split->why_whole, rollback.why_whole);
  return false;
}
