/* A loop's tasks and their order, which the scheduler and the simulator must agree on. */
#ifndef BRAID_RUNTIME_LOOP_H
#define BRAID_RUNTIME_LOOP_H

#include "runtime/task.h"

typedef struct LoopRun LoopRun;

/* The items first <= i < end, which one task runs. */
typedef struct Batch {
  LoopRun *run;
  BraidTask *task;
  size_t first, end;
  uint64_t cost; /* with that of the longest chain of successors */
  uint64_t key;  /* the lower starts earlier */
  atomic_size_t blockers;
} Batch;

struct LoopRun {
  const BraidLoop *loop;
  BraidScheduler *scheduler;
  BRAID_ARRAY(Batch) batches;
  /* With edges, batch i holds item i, and its successors are
   * successors[first_successor[i]] up to successors[first_successor[i + 1]]. */
  size_t *first_successor, *successors;
  BraidTaskInfo *infos; /* of the batches, or null */
  Ranking ranking;      /* its array goes on with the tasks that are blocked at first */
};

static inline uint64_t braid__loop_cost(const BraidLoop *loop, size_t index) {
  return loop->costs ? BRAID_MAX(loop->costs[index], 1) : 1;
}

/* Aborts unless each edge leads from an item to a later one. */
void braid__loop_check_edges(const BraidLoop *loop);

/* Links and ranks the batches, and makes a task of `group` for each, whose data is the batch. If
 * `random` is not null, it decides the ranks instead of `order`. */
void braid__loop_make_tasks(LoopRun *run, BraidGroup *group, BraidOrder order, uint64_t *random);

/* Gives each task its key, and what the loop says of it. */
void braid__loop_identify_tasks(LoopRun *run, Lineage *lineage);

/* Frees what `run` points to, once its tasks have finished. */
void braid__loop_release(LoopRun *run);

#endif
