#include "split/advice.h"

#include "bridge/passes.h"
#include "split/shards.h"

/* A nested pass skips the ops that it cannot run on. If those are more than one in this many, it
 * would be faster for leaving its job undone. */
enum { SKIPPED_PARTS = 10 };

static void add_piece(Advice *advice, uint64_t ops) {
  advice->children++;
  advice->largest = BRAID_MAX(advice->largest, ops);
}

static Advice by_shards(const SplitSite *site, const BraidSplitRule *rule) {
  Advice advice = {0};
  if (!rule || site->runner->splitting != BRAID_SPLIT_NEVER || site->obstacle)
    return advice;
  Shards shards;
  Text why_not = {0};
  if (braid__shards_plan(&shards, site, rule, &why_not)) {
    advice.flag = "auto-split";
    BRAID_EACH (ops, shards.costs)
      add_piece(&advice, *ops);
  }
  braid__shards_destroy(&shards);
  free(why_not.data);
  return advice;
}

/* A pass that runs pipelines of its own shares out the module itself. */
static bool needs_module(const BraidPass *prototype) {
  return prototype->facts.needs_module || prototype->declared.count > 0;
}

static Advice by_nesting(const SplitSite *site, const BraidPass *pass) {
  Advice advice = {0};
  if (needs_module(pass->prototype) || !braid__plan_could_nest(site->plan, pass->view.mlir))
    return advice;
  uint64_t total = 0, skipped = 0;
  BRAID_EACH_CHILD (child, site->module) {
    uint64_t ops = site->count_child(site->data, child);
    total += ops;
    if (braid_op_is_isolated(child) && braid__mlir_pass_accepts(pass->view.mlir, child))
      add_piece(&advice, ops);
    else
      skipped += ops;
  }
  if (advice.children > 1 && skipped <= total / SKIPPED_PARTS)
    advice.flag = "split-passes";
  return advice;
}

/* Shards come first, since they keep the output as it is. */
Advice braid__advice_for(const SplitSite *site, const BraidPass *pass) {
  if (site->run->is_serial || pass->view.threading != BRAID_THREADING_ANY)
    return (Advice){0};
  Advice advice = by_shards(site, pass->prototype->facts.split_rule);
  return advice.flag ? advice : by_nesting(site, pass);
}

void braid__advice_note(const Advice *advice, BraidScope *scope) {
  if (!advice->flag)
    return;
  braid__scope_note(scope, (BraidTraceArg){"split_by", advice->flag, strlen(advice->flag), 0});
  braid__scope_note(scope, (BraidTraceArg){.key = "children", .number = (int64_t)advice->children});
  braid__scope_note(scope,
                    (BraidTraceArg){.key = "largest_child", .number = (int64_t)advice->largest});
}
