/* The tree of managers.
 *
 * While tasks run, the tree only grows. Managers go when the owner of an op above them is alone:
 * between passes, or when a pass says so.
 *
 * MLIR tells nobody that an op was erased, and the allocator soon gives its address to another. So
 * a manager keeps a stamp of its op. One whose stamp no longer fits is not removed, which would
 * need the map to be quiescent, but gets a successor; the last of such a chain is the live one. */
#include "analysis/manager.h"

#include "common.h"
#include "support/hash.h"

#include <assert.h>

static uint64_t stamp_of(MlirOperation op) {
  uint64_t stamp = braid__mix((uintptr_t)mlirOperationGetName(op).ptr);
  stamp = braid__mix(stamp ^ (uintptr_t)mlirOperationGetLocation(op).ptr);
  return braid__mix(stamp ^ (uintptr_t)braid_op_symbol(op).data) | 1;
}

BraidAnalyses *braid__analyses_create(BraidRunner *runner, BraidAnalyses *parent,
                                      MlirOperation op) {
  BraidAnalyses *analyses = BRAID_NEW(BraidAnalyses);
  analyses->entry.key = op.ptr;
  analyses->parent = parent;
  analyses->runner = runner;
  analyses->first = analyses;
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
    assert(!analyses->cpp && atomic_load(&analyses->claims) == 0);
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

static BraidAnalyses *find_first(BraidAnalyses *parent, MlirOperation child) {
  return (BraidAnalyses *)braid__child_map_find(&parent->children, child.ptr);
}

/* A manager belongs to the first op that it is compared with. */
static bool fits(BraidAnalyses *analyses) {
  uint64_t stamp = stamp_of(braid_analyses_op(analyses));
  uint64_t own = atomic_load_explicit(&analyses->stamp, memory_order_relaxed);
  if (own == 0 && atomic_compare_exchange_strong_explicit(
                      &analyses->stamp, &own, stamp, memory_order_relaxed, memory_order_relaxed))
    return true;
  return own == stamp;
}

BraidAnalyses *braid__analyses_at_address(BraidAnalyses *parent, MlirOperation child) {
  BraidAnalyses *found = find_first(parent, child);
  if (found)
    return found;
  BraidAnalyses *fresh = braid__analyses_create(parent->runner, parent, child);
  found = (BraidAnalyses *)braid__child_map_insert(&parent->children, &fresh->entry);
  if (found != fresh)
    free(fresh);
  return found;
}

BraidAnalyses *braid__analyses_current(BraidAnalyses *first) {
  BraidAnalyses *last = last_of(first);
  while (!fits(last)) {
    BraidAnalyses *rival = NULL, *fresh = braid__analyses_create(first->runner, first->parent,
                                                                 braid_analyses_op(first));
    fresh->first = first;
    if (!atomic_compare_exchange_strong(&last->successor, &rival, fresh))
      free(fresh);
    last = last_of(last);
  }
  return last;
}

/* An op that is claimed has not been erased, and must not be read. */
BraidAnalyses *braid__analyses_child(BraidAnalyses *parent, MlirOperation child) {
  BraidAnalyses *first = braid__analyses_at_address(parent, child);
  return atomic_load(&first->claims) != 0 ? last_of(first) : braid__analyses_current(first);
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
    BraidAnalyses *manager = last_of(find_first(analyses, child));
    if (manager && fits(manager)) {
      manager->first = manager;
      braid__analyses_keep_only(manager, kept);
      braid__child_map_insert(&survivors, &manager->entry);
    }
  }
  braid__child_map_drain(&analyses->children, destroy_unless_surviving, &survivors);
  atomic_store_explicit(&analyses->children.root, survivors.root, memory_order_relaxed);
}
