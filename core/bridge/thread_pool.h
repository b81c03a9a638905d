/* A thread pool for MLIR that forwards to C, and a view into MLIR's parallel loops. */
#ifndef BRAID_BRIDGE_THREAD_POOL_H
#define BRAID_BRIDGE_THREAD_POOL_H

#include <mlir-c/IR.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One call of mlir::failableParallelForEach, which all of MLIR's parallel loops come down to. */
typedef struct MlirLoop {
  MlirContext context;
  size_t count;
  void *task; /* one of the equal tasks that it submits */
} MlirLoop;

/* Runs one item, and returns whether it succeeded. A loop's body counts on no more items running at
 * once than the pool's concurrency. */
bool braid__mlir_loop_run_item(const MlirLoop *loop, size_t item);

/* Runs the items, and returns whether all succeeded. */
typedef bool (*LoopRunner)(void *pool, const MlirLoop *loop);

/* For a pool that is handed a task. Returns whether that is one of a loop's, which has then run. */
bool braid__run_if_mlir_loop(const void *task, const void *group, LoopRunner run, void *pool);

/* Whether this MLIR lays out its loops as the two calls above expect. */
bool braid__mlir_loop_layout_holds(void);

typedef struct PoolTask {
  void (*call)(void *data); /* exactly once */
  void *data;
} PoolTask;

/* `group` is the address of an llvm::ThreadPoolTaskGroup, or null. Unless `run_loop` is null, a
 * loop's tasks are not submitted, and it runs the items in their place. */
typedef struct PoolCalls {
  LoopRunner run_loop;
  void (*submit)(void *pool, const void *group, PoolTask task);
  void (*wait)(void *pool, const void *group);
  void (*wait_for_all)(void *pool);
  void (*note_size_read)(void *pool); /* somebody has asked for the concurrency */
} PoolCalls;

MlirLlvmThreadPool braid__thread_pool_create(const PoolCalls *calls, void *pool,
                                             unsigned concurrency);

/* Whether the call above made the pool; and what any pool says of its concurrency. */
bool braid__thread_pool_is_braids(MlirLlvmThreadPool pool);
unsigned braid__thread_pool_size(MlirLlvmThreadPool pool);

#ifdef __cplusplus
}
#endif
#endif
