/* The tree of managers.
 *
 * While tasks run, the tree only grows. Managers go when the owner of an op above them is alone:
 * between passes, or when a pass says so.
 *
 * MLIR tells nobody that an op was erased, and the allocator soon gives its address to another. So
 * a manager keeps a stamp of its op. One whose stamp no longer fits is not removed, which would
 * need the map to be quiescent, but gets a successor; the last of such a chain is the live one. */
#include "analysis/manager.h"

#include "exec/run.h"
#include "support/hash.h"

static uint64_t stamp_of(MlirOperation op) {
  uint64_t stamp = braid__mix((uintptr_t)mlirOperationGetName(op).ptr);
  stamp = braid__mix(stamp ^ (uintptr_t)mlirOperationGetLocation(op).ptr);
  return stamp ^ (uintptr_t)braid_op_symbol(op).data;
}

BraidAnalyses *braid__analyses_create(BraidRunner *runner, BraidAnalyses *parent,
                                      MlirOperation op) {
  BraidAnalyses *analyses = BRAID_NEW(BraidAnalyses);
  analyses->entry.key = op.ptr;
  analyses->parent = parent;
  analyses->runner = runner;
  analyses->stamp = stamp_of(op);
  analyses->children.locked = runner->options.child_map == BRAID_CHILD_MAP_MUTEX;
  return analyses;
}

static BraidAnalyses *successor_of(BraidAnalyses *analyses) {
  return atomic_load_explicit(&analyses->successor, memory_order_acquire);
}

static BraidAnalyses *last_of(BraidAnalyses *analyses) {
  for (BraidAnalyses *next; analyses && (next = successor_of(analyses));)
    analyses = next;
  return analyses;
}

void braid__analyses_destroy(BraidAnalyses *analyses) {
  for (BraidAnalyses *next; analyses; analyses = next) {
    next = successor_of(analyses);
    braid_analyses_invalidate(analyses);
    free(analyses);
  }
}

static void destroy_entry(ChildEntry *entry, void *data) {
  (void)data;
  braid__analyses_destroy((BraidAnalyses *)entry);
}

void braid_analyses_invalidate(BraidAnalyses *analyses) {
  braid__results_keep_only(analyses, NULL);
  braid__child_map_drain(&analyses->children, destroy_entry, NULL);
}

MlirOperation braid_analyses_op(const BraidAnalyses *analyses) {
  return (MlirOperation){(void *)analyses->entry.key};
}

BraidAnalyses *braid_analyses_parent(const BraidAnalyses *analyses) { return analyses->parent; }

static BraidAnalyses *find_child(BraidAnalyses *parent, MlirOperation child) {
  return last_of((BraidAnalyses *)braid__child_map_find(&parent->children, child.ptr));
}

/* An op with a pipeline in flight has not been erased, and must not be read. */
static bool fits(BraidAnalyses *analyses, MlirOperation op) {
  return atomic_load(&analyses->claims) != 0 || analyses->stamp == stamp_of(op) ||
         atomic_load(&analyses->claims) != 0;
}

BraidAnalyses *braid__analyses_child(BraidAnalyses *parent, MlirOperation child) {
  BraidAnalyses *found = find_child(parent, child);
  if (found && fits(found, child))
    return found;

  BraidAnalyses *fresh = braid__analyses_create(parent->runner, parent, child), *winner = NULL;
  if (!found)
    winner = (BraidAnalyses *)braid__child_map_insert(&parent->children, &fresh->entry);
  else if (atomic_compare_exchange_strong(&found->successor, &winner, fresh))
    winner = fresh;
  if (winner != fresh)
    free(fresh);
  return winner;
}

bool braid__op_path(MlirOperation ancestor, MlirOperation op, OpPath *path) {
  for (; !mlirOperationIsNull(op); op = mlirOperationGetParentOperation(op)) {
    if (mlirOperationEqual(op, ancestor))
      return true;
    BRAID_PUSH(*path, op);
  }
  return false;
}

BraidAnalyses *braid_analyses_nest(BraidAnalyses *analyses, MlirOperation op) {
  OpPath path = {0};
  if (!braid__op_path(braid_analyses_op(analyses), op, &path))
    analyses = NULL;
  while (analyses && path.count > 0)
    analyses = braid__analyses_child(analyses, path.items[--path.count]);
  free(path.items);
  return analyses;
}

void braid_analyses_erase_op(BraidAnalyses *analyses, MlirOperation op) {
  BraidAnalyses *erased = braid_analyses_nest(analyses, op);
  if (!erased || erased == analyses)
    braid__fatal("braid_analyses_erase_op needs an op that is nested under the manager's");
  /* An empty manager is right for whichever op comes to this address. */
  braid_analyses_invalidate(erased);
  mlirOperationDestroy(op);
}

/* Destroys a chain, except for its last manager if that is in `survivors`. */
static void destroy_unless_surviving(ChildEntry *entry, void *survivors) {
  BraidAnalyses *first = (BraidAnalyses *)entry;
  const ChildEntry *survivor = braid__child_map_find(survivors, entry->key);
  if (survivor == entry)
    return;
  BraidAnalyses *link = first;
  while (successor_of(link) && &successor_of(link)->entry != survivor)
    link = successor_of(link);
  atomic_store_explicit(&link->successor, NULL, memory_order_relaxed);
  braid__analyses_destroy(first);
}

void braid__analyses_keep_only(BraidAnalyses *analyses, const AnalysisSet *kept) {
  if (kept->count == 0) {
    braid_analyses_invalidate(analyses);
    return;
  }
  braid__results_keep_only(analyses, kept);
  if (!atomic_load_explicit(&analyses->children.root, memory_order_relaxed))
    return;

  /* The map's keys may dangle, so the survivors are found from the IR. */
  ChildMap survivors = {.locked = analyses->children.locked};
  BRAID_EACH_CHILD (child, braid_analyses_op(analyses)) {
    BraidAnalyses *manager = find_child(analyses, child);
    if (manager && fits(manager, child)) {
      braid__analyses_keep_only(manager, kept);
      braid__child_map_insert(&survivors, &manager->entry);
    }
  }
  braid__child_map_drain(&analyses->children, destroy_unless_surviving, &survivors);
  atomic_store_explicit(&analyses->children.root, survivors.root, memory_order_relaxed);
}
