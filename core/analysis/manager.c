/* The tree of managers.
 *
 * While tasks run, the tree only grows. Managers go when the owner of an op above them is alone:
 * between passes, or when a pass says so.
 *
 * The allocator soon gives the address of an erased op to another. But a manager with no results is
 * right for any op, and one that has results watches for the end of its op, and retires them. */
#include "analysis/manager.h"

#include "bridge/destructors.h"
#include "common.h"

#include <assert.h>

BraidAnalyses *braid__analyses_create(BraidRunner *runner, BraidAnalyses *parent,
                                      MlirOperation op) {
  BraidAnalyses *analyses = BRAID_NEW(BraidAnalyses);
  analyses->entry.key = op.ptr;
  analyses->parent = parent;
  analyses->runner = runner;
  analyses->children.locked = runner->options.child_map == BRAID_CHILD_MAP_MUTEX;
  return analyses;
}

void braid__analyses_destroy(BraidAnalyses *analyses) {
  assert(!analyses->cpp && atomic_load(&analyses->claims) == 0);
  braid__watchpoint_clear(&analyses->erasure);
  braid_analyses_invalidate(analyses);
  free(analyses);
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
  return (BraidAnalyses *)braid__child_map_find(&parent->children, child.ptr);
}

BraidAnalyses *braid__analyses_child(BraidAnalyses *parent, MlirOperation child) {
  BraidAnalyses *found = find_child(parent, child);
  if (found) {
    /* In a plugin that MLIR's own tool has loaded, this may be another op by now. */
    if (BRAID_UNLIKELY(!braid__end_will_be_seen(child)))
      braid__results_retire(found);
    return found;
  }
  BraidAnalyses *fresh = braid__analyses_create(parent->runner, parent, child);
  found = (BraidAnalyses *)braid__child_map_insert(&parent->children, &fresh->entry);
  if (found != fresh)
    free(fresh);
  return found;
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
  braid_analyses_invalidate(erased);
  mlirOperationDestroy(op);
}

static void destroy_unless_surviving(ChildEntry *entry, void *survivors) {
  if (!braid__child_map_find(survivors, entry->key))
    braid__analyses_destroy((BraidAnalyses *)entry);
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
    if (manager) {
      braid__analyses_keep_only(manager, kept);
      braid__child_map_insert(&survivors, &manager->entry);
    }
  }
  braid__child_map_drain(&analyses->children, destroy_unless_surviving, &survivors);
  atomic_store_explicit(&analyses->children.root, survivors.root, memory_order_relaxed);
}
