/* LLVM knows a task group only by its address, reuses addresses, and waits on a group twice. So an
 * address is tied to one of the scheduler's groups from its first task until a wait finds it idle
 * with nobody else waiting, and waiting on an unknown address returns at once. */
#include "exec/pool.h"

#include "instrument/scope.h"

typedef struct Tie {
  const void *key;
  BraidGroup *group;
  unsigned users; /* threads that are spawning into the group or waiting for it */
  struct Tie *next;
} Tie;

struct Pool {
  BraidRunner *runner;
  MlirLlvmThreadPool interface;
  pthread_mutex_t lock;
  Tie *ties; /* at most one for each loop that is under way, so a list will do */
};

typedef struct PoolTask {
  void (*call)(void *);
  void *data;
  Strand strand;
} PoolTask;

Pool *braid__pool_create(BraidRunner *runner) {
  Pool *pool = BRAID_NEW(Pool);
  pool->runner = runner;
  pool->interface = braid__thread_pool_create(pool, braid_scheduler_workers(runner->scheduler));
  pthread_mutex_init(&pool->lock, NULL);
  return pool;
}

void braid__pool_destroy(Pool *pool) {
  braid__pool_wait_for_all(pool);
  mlirLlvmThreadPoolDestroy(pool->interface);
  pthread_mutex_destroy(&pool->lock);
  free(pool);
}

MlirLlvmThreadPool braid__pool_interface(const Pool *pool) { return pool->interface; }

static Tie **link_of(Pool *pool, const void *key) {
  Tie **link = &pool->ties;
  while (*link && (*link)->key != key)
    link = &(*link)->next;
  return link;
}

static Tie *acquire(Pool *pool, const void *key, bool create) {
  pthread_mutex_lock(&pool->lock);
  Tie **link = link_of(pool, key);
  if (!*link && create) {
    *link = BRAID_NEW(Tie);
    **link = (Tie){.key = key, .group = braid_group_open_shared(pool->runner->scheduler)};
  }
  Tie *tie = *link;
  if (tie)
    tie->users++;
  pthread_mutex_unlock(&pool->lock);
  return tie;
}

static void release(Pool *pool, Tie *tie, bool may_untie) {
  pthread_mutex_lock(&pool->lock);
  bool untie = --tie->users == 0 && may_untie && braid_group_is_idle(tie->group);
  if (untie)
    *link_of(pool, tie->key) = tie->next;
  pthread_mutex_unlock(&pool->lock);
  if (untie) {
    braid_group_join(tie->group);
    free(tie);
  }
}

static void run_task(void *data) {
  PoolTask *task = data;
  Strand *outer = braid__strand();
  braid__strand_set(&task->strand);
  BraidScope scope;
  braid__scope_enter(&scope, task->strand.runner, (ScopeInfo){.kind = BRAID_SCOPE_TASK});
  task->call(task->data);
  braid__scope_leave(&scope, false);
  braid__strand_set(outer);
  free(task);
}

void braid__pool_submit(Pool *pool, const void *key, void (*call)(void *), void *data) {
  PoolTask *task = BRAID_NEW(PoolTask);
  *task = (PoolTask){call, data, {.runner = pool->runner, .is_foreign = true}};
  /* A task with no group may outlast its submitter, so it must keep nothing of it. */
  const Strand *submitter = key ? braid__strand() : NULL;
  if (submitter) {
    task->strand.run = submitter->run;
    task->strand.scope = submitter->scope;
    task->strand.activity = submitter->activity;
    task->strand.keeps_loops_inline = submitter->keeps_loops_inline;
  }
  if (task->strand.keeps_loops_inline) {
    run_task(task);
    return;
  }
  Tie *tie = acquire(pool, key, true);
  braid_group_spawn(tie->group, run_task, task);
  release(pool, tie, false);
}

void braid__pool_wait(Pool *pool, const void *key) {
  Tie *tie = acquire(pool, key, false);
  if (!tie)
    return;
  BraidScope scope;
  braid__scope_enter(&scope, pool->runner, (ScopeInfo){.kind = BRAID_SCOPE_WAIT});
  braid_group_wait(tie->group);
  braid__scope_leave(&scope, false);
  release(pool, tie, true);
}

void braid__pool_wait_for_all(Pool *pool) {
  for (;;) {
    pthread_mutex_lock(&pool->lock);
    const Tie *tie = pool->ties;
    while (tie && tie->users > 0 && braid_group_is_idle(tie->group))
      tie = tie->next;
    const void *key = tie ? tie->key : NULL;
    pthread_mutex_unlock(&pool->lock);
    if (!tie)
      return;
    braid__pool_wait(pool, key);
  }
}
