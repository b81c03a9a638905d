/* Deciding whether a pass is split, and which of the passes after it are fused with it. */
#include "split/split.h"

#include "bridge/passes.h"
#include "facts/dialects.h"
#include "split/advice.h"
#include "split/speculation.h"

struct Split {
  SplitSite site;
  size_t index;
  BraidPass *const *passes;
  size_t length;
  Rollback *rollback;
  Shards shards;
  Text why_whole;
  Advice advice;
};

static const char *why_pass_is_whole(const BraidPass *pass) {
  const PassFacts *facts = &pass->prototype->facts;
  if (!facts->split_rule)
    return facts->why_whole ? facts->why_whole : "it is not vetted";
  return pass->view.threading == BRAID_THREADING_ANY ? NULL : "it must run serially";
}

/* Conditions on the module are checked only before the first pass, and symbol uses only after the
 * last. */
static bool may_follow(const BraidPass *previous, const Step *step, MlirOperation module) {
  const BraidPass *next = step->prototype;
  if (braid__step_is_stage(step) || why_pass_is_whole(next) ||
      !braid__mlir_pass_accepts(next->view.mlir, module))
    return false;
  const BraidSplitRule *before = previous->prototype->facts.split_rule,
                       *after = next->facts.split_rule;
  return before->keeps_symbols && !braid__rule_adds_symbols(before) &&
         !braid__rule_adds_symbols(after) && !after->unless_ops && !after->objection;
}

static const char *why_not_tried(const Split *split) {
  const char *reason = why_pass_is_whole(split->passes[0]);
  if (reason)
    return reason;
  if (split->site.runner->splitting == BRAID_SPLIT_NEVER)
    return "splitting is off";
  return split->rollback->step == split->index && split->rollback->why_whole
             ? split->rollback->why_whole
             : split->site.obstacle;
}

static bool plan_shards(Split *split) {
  const char *reason = why_not_tried(split);
  if (!reason &&
      !braid__shards_plan(&split->shards, &split->site,
                          split->passes[0]->prototype->facts.split_rule, &split->why_whole))
    return false;
  if (reason ||
      (reason = braid__why_shards_will_not_do(&split->shards, &split->site, split->passes[0])))
    braid__text_puts(&split->why_whole, reason);
  return !reason;
}

static bool may_verify_in_shards(const SplitSite *site) {
  MlirContext context = mlirOperationGetContext(site->module);
  return !site->run->verifies ||
         !braid__loaded_dialect_without(context, BRAID_DIALECT_VERIFIES_LOCALLY).data;
}

Split *braid__split_plan(SplitSite site, Instances *instances, size_t index, Rollback *rollback) {
  Split *split = BRAID_NEW(Split);
  *split = (Split){site, index, &instances->of[index], .rollback = rollback};
  if (!plan_shards(split)) {
    if (rollback->step == index && rollback->why_whole)
      braid__text_puts(&split->advice.limit, rollback->why_whole);
    else if (braid_scheduler_trace(site.runner->scheduler))
      split->advice = braid__advice_for(&site, split->passes[0]);
    return split;
  }
  split->length = 1;
  if (!site.may_fuse || !may_verify_in_shards(&site))
    return split;
  for (size_t next = index + 1;
       next < site.plan->steps.count && next != rollback->step &&
       may_follow(instances->of[next - 1], &site.plan->steps.items[next], site.module);
       next++)
    split->length++;
  return split;
}

void braid__split_destroy(Split *split) {
  braid__shards_destroy(&split->shards);
  braid__advice_destroy(&split->advice);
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
  Rollback rollback = braid__speculate(&split->site, split->passes, split->length, &split->shards);
  if (!braid__is_rollback(rollback))
    return true;
  *split->rollback = (Rollback){split->index + rollback.step, rollback.why_whole};
  split->length = 0;
  if (rollback.why_whole) {
    braid__text_puts(&split->why_whole, rollback.why_whole);
    braid__text_puts(&split->advice.limit, rollback.why_whole);
  }
  return false;
}
