#include "runtime/task.h"

bool braid__group_descends(const BraidGroup *group, const BraidGroup *ancestor) {
  unsigned floor = atomic_load_explicit(&ancestor->depth, memory_order_relaxed);
  /* Counting the steps keeps the walk finite even if stale links form a cycle. */
  for (unsigned depth = atomic_load_explicit(&group->depth, memory_order_relaxed); depth > floor;
       depth--) {
    const BraidGroup *parent = atomic_load_explicit(&group->parent, memory_order_acquire);
    if (!parent || atomic_load_explicit(&parent->generation, memory_order_relaxed) !=
                       atomic_load_explicit(&group->parent_generation, memory_order_relaxed))
      return false;
    group = parent;
  }
  return group == ancestor;
}

bool braid_task_is_within(const BraidTask *task, const BraidGroup *within) {
  return braid__group_is_within(task->group, within);
}

bool braid_task_is_outermost(const BraidTask *task) {
  return atomic_load_explicit(&task->group->depth, memory_order_relaxed) == 0;
}

uint64_t braid_task_cost(const BraidTask *task) { return task->cost; }

size_t braid_task_rank(const BraidTask *task) { return task->rank; }

uint64_t braid_task_key(const BraidTask *task) { return task->key; }

const BraidTaskInfo *braid_task_info(const BraidTask *task) {
  static const BraidTaskInfo nothing;
  return task->info ? task->info : &nothing;
}

BraidTask *braid_task_trade(BraidTask *task) { return braid__task_trade(task); }
