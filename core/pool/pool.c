/* Tasks that reach the pool outside one of MLIR's loops.
 *
 * Such a task may outlast the pass or the task that submitted it, so it inherits nothing.
 *
 * LLVM knows a task group only by its address, reuses addresses, and waits on a group twice. So an
 * address stands for one of the scheduler's groups from its first task until a wait finds that idle
 * with nobody else waiting, and waiting on an unknown address returns at once. */
#include "pool/pool.h"

#include "facts/fast_paths.h"
#include "loop/deadlock.h"
#include "scope/scope.h"

#include <assert.h>
#include <pthread.h>

typedef struct OpenGroup {
  const void *key;
  BraidGroup *group;
  unsigned users; /* threads that are spawning into the group or waiting for it */
  struct OpenGroup *next;
} OpenGroup;

struct Pool {
  BraidRunner *runner;
  LoopExclusionFn exclusion_for_loop;
  PoolCalls calls;
  MlirLlvmThreadPool interface;
  pthread_mutex_t lock;
  OpenGroup *groups; /* few, so a list will do */

  /* Each of MLIR's loops reads the pool's size once, and takes that off again. Any other reader may
   * have something for each thread, as MLIR's inliner has a pass manager. */
  atomic_uint size_reads;
};

typedef struct LooseTask {
  BraidRunner *runner;
  PoolTask work;
} LooseTask;

static OpenGroup **link_of(Pool *pool, const void *key) {
  OpenGroup **link = &pool->groups;
  while (*link && (*link)->key != key)
    link = &(*link)->next;
  return link;
}

static OpenGroup *acquire(Pool *pool, const void *key, bool create) {
  pthread_mutex_lock(&pool->lock);
  OpenGroup **link = link_of(pool, key);
  if (!*link && create) {
    *link = BRAID_NEW(OpenGroup);
    **link = (OpenGroup){.key = key, .group = braid_group_open_shared(pool->runner->scheduler)};
  }
  OpenGroup *open = *link;
  if (open)
    open->users++;
  pthread_mutex_unlock(&pool->lock);
  return open;
}

static void release(Pool *pool, OpenGroup *open, bool may_close) {
  pthread_mutex_lock(&pool->lock);
  assert(open->users > 0);
  bool closes = --open->users == 0 && may_close && braid_group_is_idle(open->group);
  if (closes)
    *link_of(pool, open->key) = open->next;
  pthread_mutex_unlock(&pool->lock);
  if (closes) {
    braid_group_join(open->group);
    free(open);
  }
}

static void call_in_task_scope(void *data) {
  const LooseTask *task = data;
  BraidScope scope;
  braid__scope_enter(&scope, task->runner, (ScopeInfo){.kind = BRAID_SCOPE_TASK});
  task->work.call(task->work.data);
  braid__scope_leave(&scope, false);
}

static void run_loose_task(void *data) {
  LooseTask *task = data;
  bool was_needed = braid__set_thread_needed(true);
  braid__strand_run(&(Strand){.runner = task->runner}, call_in_task_scope, task);
  braid__set_thread_needed(was_needed);
  free(task);
}

/* Relaxed: a read matters only to loops that are ordered after it. */
static void note_size_read(void *data) {
  atomic_fetch_add_explicit(&((Pool *)data)->size_reads, 1, memory_order_relaxed);
  if (braid__strand())
    braid__strand()->pool_size_reads++;
}

static bool run_loop(void *data, const MlirLoop *loop) {
  Pool *pool = data;
  bool is_bounded = atomic_fetch_sub_explicit(&pool->size_reads, 1, memory_order_relaxed) != 1;
  if (braid__strand())
    braid__strand()->pool_size_reads--;
  return braid__mlir_loop_run(pool->runner, pool->exclusion_for_loop, loop, is_bounded);
}

static void submit(void *data, const void *key, PoolTask work) {
  Pool *pool = data;
  const Strand *submitter = braid__strand();
  /* A loop that is not seen for one keeps its place in the run's order by running here. */
  if (key && submitter && (submitter->exclusion.loops == LOOPS_INLINE || !pool->calls.run_loop)) {
    work.call(work.data);
  } else {
    LooseTask *task = BRAID_NEW(LooseTask);
    *task = (LooseTask){pool->runner, work};
    OpenGroup *open = acquire(pool, key, true);
    braid_group_spawn(open->group, run_loose_task, task);
    release(pool, open, false);
  }
}

static void wait_for(void *data, const void *key) {
  Pool *pool = data;
  OpenGroup *open = acquire(pool, key, false);
  if (!open)
    return;
  BraidScope scope;
  braid__scope_enter(&scope, pool->runner, (ScopeInfo){.kind = BRAID_SCOPE_WAIT});
  braid_group_wait(open->group);
  braid__scope_leave(&scope, false);
  release(pool, open, true);
}

static void wait_for_all(void *data) {
  Pool *pool = data;
  for (;;) {
    pthread_mutex_lock(&pool->lock);
    const OpenGroup *open = pool->groups;
    while (open && open->users > 0 && braid_group_is_idle(open->group))
      open = open->next;
    const void *key = open ? open->key : NULL;
    pthread_mutex_unlock(&pool->lock);
    if (!open)
      return;
    wait_for(pool, key);
  }
}

Pool *braid__pool_create(BraidRunner *runner, LoopExclusionFn exclusion_for_loop) {
  Pool *pool = BRAID_NEW(Pool);
  pool->runner = runner;
  pool->exclusion_for_loop = exclusion_for_loop;
  pool->calls = (PoolCalls){braid__why_off(FAST_LOOPS) ? NULL : run_loop, submit, wait_for,
                            wait_for_all, note_size_read};
  pool->interface =
      braid__thread_pool_create(&pool->calls, pool, braid_scheduler_workers(runner->scheduler));
  pthread_mutex_init(&pool->lock, NULL);
  return pool;
}

void braid__pool_destroy(Pool *pool) {
  wait_for_all(pool);
  mlirLlvmThreadPoolDestroy(pool->interface);
  pthread_mutex_destroy(&pool->lock);
  free(pool);
}

void braid__pool_attach(Pool *pool, MlirContext context) {
  /* MLIR takes a new pool only while multithreading is off, and then turns it on. */
  mlirContextEnableMultithreading(context, false);
  mlirContextSetThreadPool(context, pool->interface);
}

MlirLlvmThreadPool braid__pool_interface(const Pool *pool) { return pool->interface; }
