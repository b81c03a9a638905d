#include "split/shards.h"

#include "bridge/context.h"
#include "facts/dialects.h"
#include "runtime/cut.h"

#include <inttypes.h>

/* Sizes are in ops. A pass spends some hundred microseconds on its patterns before it looks at an
 * op, so shards are of a good size unless that would leave too few to balance the workers. */
enum {
  MIN_MODULE_SIZE = 2000,
  MIN_SIZE = 250,
  GOOD_SIZE = 3000,
  SHARDS_PER_WORKER = 8,
};

static bool refuse(Text *why_not, const char *reason) {
  braid__text_puts(why_not, reason);
  return false;
}

static MlirWalkResult count_down(MlirOperation op, void *data) {
  (void)op;
  return --*(uint64_t *)data ? MlirWalkResultAdvance : MlirWalkResultInterrupt;
}

static bool is_large(MlirOperation module) {
  uint64_t missing = MIN_MODULE_SIZE;
  mlirOperationWalk(module, count_down, &missing, MlirWalkPreOrder);
  return missing == 0;
}

/* A shard has no parent, so it cannot inherit a data layout or a target from one. */
static bool inherits_nothing(MlirOperation module) {
  for (MlirOperation op = module; !mlirOperationIsNull(op = mlirOperationGetParentOperation(op));)
    if (!braid__op_is_module(op) || mlirOperationGetNumDiscardableAttributes(op) > 0)
      return false;
  return true;
}

static bool check_module(const Shards *shards, const SplitSite *site, Text *why_not) {
  MlirOperation module = shards->module;
  if (site->runner->splitting != BRAID_SPLIT_ALWAYS && !is_large(module))
    return refuse(why_not, "the module is small");
  MlirStringRef dialect = braid__loaded_dialect_without(mlirOperationGetContext(module),
                                                        BRAID_DIALECT_REWRITES_LOCALLY);
  if (dialect.data && !site->is_trial)
    return braid__refuse_for(why_not, "the rewrites of dialect ", dialect,
                             " may look across functions");
  if (!inherits_nothing(module))
    return refuse(why_not, "the module may inherit a data layout");
  MlirBlock body = braid__body_of(module);
  if (mlirBlockIsNull(body) || !mlirBlockIsNull(mlirBlockGetNextInRegion(body)))
    return refuse(why_not, "the module is not valid");
  const char *objection = shards->rule->objection ? shards->rule->objection(module) : NULL;
  return !objection || refuse(why_not, objection);
}

static Cut cut_for(const BraidRunner *runner) {
  uint64_t grain =
      runner->splitting == BRAID_SPLIT_ALWAYS ? 1 : braid_scheduler_grain(runner->scheduler);
  return grain ? (Cut){1, grain, grain} : (Cut){SHARDS_PER_WORKER, MIN_SIZE, GOOD_SIZE};
}

/* For the trace, so that the simulator can cut the module for other workers. */
static void write_sizes(Shards *shards, Cut cut) {
  braid__text_printf(&shards->sizes, "%" PRIu64 " %" PRIu64 " %" PRIu64, cut.per_worker, cut.least,
                     cut.most);
  BRAID_EACH (child, shards->children) {
    bool begins_shard = child == shards->children.items || child[-1].shard != child->shard;
    braid__text_puts(&shards->sizes, begins_shard ? ";" : " ");
    braid__text_add_decimal(&shards->sizes, child->size);
  }
}

static void divide(Shards *shards, uint64_t full) {
  for (size_t i = 0; i < shards->children.count; i++) {
    if (i == 0 || shards->costs.items[shards->list.count - 1] >= full) {
      BRAID_PUSH(shards->list, (Shard){.first = i});
      BRAID_PUSH(shards->costs, 0);
    }
    Child *child = &shards->children.items[i];
    child->shard = shards->list.count - 1;
    shards->list.items[child->shard].count++;
    shards->costs.items[child->shard] += child->size;
  }
}

/* Shards that all name the same large symbols are made fewer, until the copies are no more work
 * than the module itself. */
static bool divide_with_copies(Shards *shards, const BraidRunner *runner, Text *why_not) {
  uint64_t total = 0;
  BRAID_EACH (child, shards->children)
    total += child->size;
  uint64_t budget = BRAID_MAX(total, (uint64_t)MIN_MODULE_SIZE);
  const char *reason = "the module has too few children";
  for (Cut cut = cut_for(runner);;) {
    uint64_t full = braid__cut_size(cut, total, braid_scheduler_width(runner->scheduler));
    divide(shards, full);
    if (shards->list.count < 2)
      return refuse(why_not, reason);
    if (braid__copies_plan(shards, budget)) {
      if (braid_scheduler_trace(runner->scheduler))
        write_sizes(shards, cut);
      return true;
    }
    cut.least = 4 * full;
    reason = "its children name too much of each other";
    BRAID_EACH (shard, shards->list)
      free(shard->copies.items);
    shards->list.count = shards->costs.count = 0;
  }
}

bool braid__shards_plan(Shards *shards, const SplitSite *site, const BraidSplitRule *rule,
                        Text *why_not) {
  const BraidRunner *runner = site->runner;
  *shards = (Shards){site->module, .rule = rule, .is_trial = site->is_trial};
  return check_module(shards, site, why_not) && braid__list_children(shards, why_not) &&
         braid__declarations_find(shards, why_not) && divide_with_copies(shards, runner, why_not);
}

const char *braid__why_shards_will_not_do(const Shards *shards, const SplitSite *site,
                                          const BraidPass *pass) {
  if (shards->has_copies && pass->view.num_statistics > 0 && braid__is_watched(site->runner))
    return "its statistics would count the symbols that shards are lent";
  if (braid__cpp_analyses_kinds(site->analyses->cpp) & KIND_OTHER)
    return "the module has an analysis that a checkpoint would not restore";
  return NULL;
}

void braid__shards_destroy(Shards *shards) {
  BRAID_EACH (shard, shards->list)
    free(shard->copies.items);
  braid__child_map_drain(&shards->symbols, NULL, NULL);
  braid__child_map_drain(&shards->added_names, braid__child_entry_free, NULL);
  BRAID_EACH (child, shards->children) {
    braid__child_map_drain(&child->members, braid__child_entry_free, NULL);
    free(child->uses.items);
  }
  free(shards->itself.uses.items);
  free(shards->children.items);
  free(shards->list.items);
  free(shards->costs.items);
  free(shards->sizes.data);
  free((void *)shards->declarations.items);
  free(shards->appended.items);
  free(shards->comdats.items);
}

static void make_shard(void *shards, size_t index) { braid__copies_make(shards, index); }

void braid__shards_cut(Shards *shards) {
  braid__split_loop(shards->list.count, make_shard, shards, !shards->has_copies);
  BRAID_EACH (child, shards->children) {
    const Shard *shard = &shards->list.items[child->shard];
    mlirOperationRemoveFromParent(child->op);
    mlirBlockInsertOwnedOperationBefore(braid__body_of(shard->op), shard->back_separator,
                                        child->op);
  }
}

void braid__shards_merge(Shards *shards) {
  MlirBlock body = braid__body_of(shards->module);
  for (size_t i = 0; i < shards->list.count; i++) {
    const Shard *shard = &shards->list.items[i];
    if (braid__rule_adds_symbols(shards->rule))
      braid__declarations_collect(shards, i);
    for (MlirOperation op; (op = braid__first_own_child(shard)).ptr != shard->back_separator.ptr;) {
      mlirOperationRemoveFromParent(op);
      mlirBlockAppendOwnedOperation(body, op);
    }
  }
  braid__declarations_place(shards);
  braid__comdats_place(shards);
}
