#include "exec/remedy.h"

#include "bridge/context.h"
#include "bridge/passes.h"
#include "exec/shards.h"
#include "exec/split.h"

/* A nested pass skips the ops that it cannot run on. If those are more than one in this many, it
 * would be faster for leaving its job undone. */
enum { SKIPPED_PARTS = 10 };

static void add_piece(Remedy *remedy, uint64_t ops) {
  remedy->children++;
  remedy->largest = BRAID_MAX(remedy->largest, ops);
}

static Remedy by_shards(const Frame *frame, const BraidSplitRule *rule) {
  Remedy remedy = {0};
  if (!rule || frame->run->runner->splitting != BRAID_SPLIT_NEVER ||
      braid__obstacle_to_splitting(frame))
    return remedy;
  Shards shards;
  Text why_not = {0};
  if (braid__shards_plan(&shards, frame, rule, &why_not)) {
    remedy.flag = "auto-split";
    BRAID_EACH (ops, shards.costs)
      add_piece(&remedy, *ops);
  }
  braid__shards_destroy(&shards);
  free(why_not.data);
  return remedy;
}

/* A pass that runs pipelines of its own shares out the module itself. */
static bool needs_module(const BraidPass *prototype) {
  return prototype->vetting.needs_module || prototype->declared.count > 0;
}

static Remedy by_nesting(const Frame *frame, const Plan *plan, const BraidPass *pass) {
  Remedy remedy = {0};
  if (needs_module(pass->prototype) || !braid__plan_could_nest(plan, pass->view.mlir))
    return remedy;
  uint64_t total = 0, skipped = 0;
  BRAID_EACH_CHILD (child, frame->op) {
    uint64_t ops = braid__op_count(child);
    total += ops;
    if (braid_op_is_isolated(child) && braid__mlir_pass_accepts(pass->view.mlir, child))
      add_piece(&remedy, ops);
    else
      skipped += ops;
  }
  if (remedy.children > 1 && skipped <= total / SKIPPED_PARTS)
    remedy.flag = "split-passes";
  return remedy;
}

/* Shards come first, since they keep the output as it is. */
Remedy braid__remedy_for(const Frame *frame, const Plan *plan, const BraidPass *pass) {
  if (frame->run->info.is_serial || pass->view.threading != BRAID_THREADING_ANY)
    return (Remedy){0};
  Remedy remedy = by_shards(frame, pass->prototype->vetting.rule);
  return remedy.flag ? remedy : by_nesting(frame, plan, pass);
}

void braid__remedy_note(const Remedy *remedy, BraidScope *scope) {
  if (!remedy->flag)
    return;
  braid__scope_note(scope, (BraidTraceArg){"split_by", remedy->flag, strlen(remedy->flag), 0});
  braid__scope_note(scope, (BraidTraceArg){.key = "children", .number = (int64_t)remedy->children});
  braid__scope_note(scope,
                    (BraidTraceArg){.key = "largest_child", .number = (int64_t)remedy->largest});
}
