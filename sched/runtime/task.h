/* Tasks and groups, as policies, the scheduler and the simulator see them. */
#ifndef BRAID_RUNTIME_TASK_H
#define BRAID_RUNTIME_TASK_H

#include "braid/policy.h"
#include "support/hash.h"
#include "support/memory.h"

#include <stdatomic.h>

typedef struct Worker Worker;

/* The tasks that are ready when a loop starts, in the order in which they should start. */
typedef struct Ranking {
  BraidTask *tasks;
  size_t count;
  atomic_size_t traded; /* how many of them braid_task_trade has given out */
} Ranking;

struct BraidTask {
  BraidTaskFn fn;
  void *data;
  BraidGroup *group;
  BraidTask *next;  /* in a TaskQueue, or in a worker's free list */
  Ranking *ranking; /* null unless the task is one of a ranking's */
  uint64_t cost;
  uint64_t id;  /* set only when tracing */
  uint64_t key; /* this and the next are set only when the scheduler is observed */
  const BraidTaskInfo *info;
  uint32_t rank;
  int16_t spawner; /* set only when tracing: the thread's number in the trace */
  bool owned_by_loop;
};

/* Where keys come from. A running task numbers the tasks that it makes, in its own program order,
 * and a key is a hash of that number and of the maker's key. Zero has only zero under it. */
typedef struct Lineage {
  uint64_t key, births;
} Lineage;

/* Keys are short enough to be numbers in JSON. */
enum { ROOT_KEY = 1, KEY_BITS = 52 };

static inline uint64_t braid__next_key(Lineage *lineage) {
  uint64_t hash = braid__mix(braid__mix(lineage->key) + ++lineage->births);
  return lineage->key ? BRAID_MAX(hash >> (64 - KEY_BITS), ROOT_KEY + 1) : 0;
}

/* A group's memory stays a group's until the scheduler is destroyed. That lets a thief, or a
 * waker, follow the ancestry of a group that may be joined and reused under it: the answer may be
 * stale, but the reads are safe, and whoever acts on it checks again once it owns the task. */
struct BraidGroup {
  /* Written when the group is opened or freed; read by anyone. */
  _Alignas(BRAID_CACHE_LINE) _Atomic(BraidGroup *) parent;
  atomic_uint depth;
  atomic_uint generation;        /* counts the times that the group was freed */
  atomic_uint parent_generation; /* a shared group may outlive its parent */
  BraidScheduler *scheduler;
  Worker *owner; /* null for a shared group */
  BraidGroup *next_free;
  uint64_t id; /* set only when tracing */

  /* The unfinished tasks number `local + remote`. The owner counts the tasks that it spawns and
   * finishes in `local`, with no atomic operation; all other threads use `remote`. */
  long local;
  atomic_long remote;
};

static inline void braid__group_set_parent(BraidGroup *group, BraidGroup *parent) {
  unsigned depth = 0, generation = 0;
  if (parent) {
    depth = atomic_load_explicit(&parent->depth, memory_order_relaxed) + 1;
    generation = atomic_load_explicit(&parent->generation, memory_order_relaxed);
  }
  atomic_store_explicit(&group->depth, depth, memory_order_relaxed);
  atomic_store_explicit(&group->parent_generation, generation, memory_order_relaxed);
  /* Release: one who follows a stale link here must find the new parent's memory initialized. */
  atomic_store_explicit(&group->parent, parent, memory_order_release);
}

bool braid__group_descends(const BraidGroup *group, const BraidGroup *ancestor);

static inline bool braid__group_is_within(const BraidGroup *group, const BraidGroup *within) {
  return group == within || !within || braid__group_descends(group, within);
}

static inline BraidTask *braid__task_trade(BraidTask *task) {
  Ranking *ranking = task->ranking;
  if (!ranking)
    return task;
  /* Relaxed: the whole ranking was written before its first task was pushed. */
  size_t rank = atomic_fetch_add_explicit(&ranking->traded, 1, memory_order_relaxed);
  assert(rank < ranking->count);
  return &ranking->tasks[rank];
}

#endif
