/* The scheduler as a context's thread pool. */
#ifndef BRAID_STRAND_POOL_H
#define BRAID_STRAND_POOL_H

#include "bridge/thread_pool.h"
#include "strand/strand.h"

typedef struct Pool Pool;

/* Returns what the tasks of a loop on `context` inherit, given what the task that starts it has. */
typedef Exclusion (*LoopExclusionFn)(Exclusion starter, MlirContext context);

Pool *braid__pool_create(BraidRunner *runner, LoopExclusionFn exclusion_for_loop);

/* Waits for any task that nobody waited for. */
void braid__pool_destroy(Pool *pool);

/* Turns on the context's multithreading, with this pool. Nothing may be using the context. */
void braid__pool_attach(Pool *pool, MlirContext context);

/* For braid__handover_run. `data` is a PoolTask. */
static inline void braid__pool_task_call(void *data, size_t index) {
  (void)index;
  const PoolTask *task = data;
  task->call(task->data);
}

/* mlir_loop.c, for the thread that started the loop whose group is at `key`. */

void braid__mlir_loop_submit(BraidRunner *runner, LoopExclusionFn exclusion_for_loop,
                             const void *key, const MlirLoop *view, PoolTask work);

/* Waits for the loop and commits its output. Returns false if `key` is not that of the innermost
 * loop that this thread has started. */
bool braid__mlir_loop_finish(const void *key);

#endif
