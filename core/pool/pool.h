/* The scheduler as a context's thread pool. */
#ifndef BRAID_POOL_POOL_H
#define BRAID_POOL_POOL_H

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

MlirLlvmThreadPool braid__pool_interface(const Pool *pool);

/* mlir_loop.c. Runs the whole of a loop that the calling thread has started, and commits its
 * output. Returns whether every item succeeded. `is_bounded` says that the items may count on
 * no more of them running at once than the pool has threads. */
bool braid__mlir_loop_run(BraidRunner *runner, LoopExclusionFn exclusion_for_loop,
                          const MlirLoop *view, bool is_bounded);

#endif
