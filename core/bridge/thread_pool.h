/* A thread pool for MLIR that forwards to C, and a view into MLIR's parallel loops. */
#ifndef BRAID_BRIDGE_THREAD_POOL_H
#define BRAID_BRIDGE_THREAD_POOL_H

#include <mlir-c/IR.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One call of mlir::failableParallelForEach, which all of MLIR's parallel loops come down to. It
 * submits a few equal tasks to a group of its own and waits for them. Each task takes the next item
 * until none is left, or until one has failed. The view lasts until that wait returns. */
typedef struct MlirLoop {
  void *order;            /* the loop's record of the item that each thread is on */
  const void *has_failed; /* its flag */
} MlirLoop;

MlirContext braid__mlir_loop_context(const MlirLoop *loop);

/* The index of the item that the calling thread is on, or SIZE_MAX. */
size_t braid__mlir_loop_item(const MlirLoop *loop);

/* Whether an item has failed, so that the loop gave up those that it had not yet begun. */
bool braid__mlir_loop_has_stopped(const MlirLoop *loop);

/* Whether this MLIR lays out its loops as those three expect. It replaces the pool of `context`,
 * whose multithreading must be off, and leaves it off. */
bool braid__mlir_loop_layout_holds(MlirContext context);

typedef struct PoolTask {
  void (*call)(void *data); /* exactly once */
  void *data;
} PoolTask;

/* `group` is the address of an llvm::ThreadPoolTaskGroup, or null. `loop` is null unless the task
 * is one of a loop's. */
typedef struct PoolCalls {
  void (*submit)(void *pool, const void *group, const MlirLoop *loop, PoolTask task);
  void (*wait)(void *pool, const void *group);
  void (*wait_for_all)(void *pool);
} PoolCalls;

MlirLlvmThreadPool braid__thread_pool_create(const PoolCalls *calls, void *pool,
                                             unsigned concurrency);

#ifdef __cplusplus
}
#endif
#endif
