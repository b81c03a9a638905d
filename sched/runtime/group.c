/* Spawning, running and joining: the scheduler's hot path.
 *
 * A join runs only tasks within its group, whatever the policy returns. Every task above it on the
 * thread's stack is then one that it would have had to wait for anyway, so helping adds no
 * dependency and cannot deadlock, even if the joiner holds a lock.
 *
 * A worker outside any join counts off a streak of tasks from one group together, so as to leave
 * the group's cache line with its owner. It holds the count back only while it looks once for a
 * task, which never waits for another task, or while it runs one of the same group, when the group
 * is unfinished anyway. */
#include "runtime/observed.h"
#include "runtime/sleep.h"
#include "support/os.h"
#include "trace/events.h"

enum {
  /* Finished tasks that a worker keeps on its free list. Beyond these, a task costs twice as much;
   * without a limit, a worker that only steals would hoard every task. */
  MAX_FREE_TASKS = 1024,
  /* Each poll pulls a cache line away from every busy worker, so polls are spaced out. */
  PAUSES_PER_POLL = 16,
};

/* For the steps of a spawn and of a join: a call and its saved registers cost as much as a step. */
#define HOT inline __attribute__((always_inline))

static BraidGroup *prepare(BraidGroup *group, BraidScheduler *scheduler, Worker *self) {
  braid__group_set_parent(group, self ? self->inside : NULL);
  group->scheduler = scheduler;
  if (BRAID_UNLIKELY(scheduler->trace))
    group->id = braid__trace_new_ids(scheduler->trace, 1);
  return group;
}

static BraidGroup *pop_group(BraidGroup **free_list) {
  BraidGroup *group = *free_list;
  if (BRAID_UNLIKELY(!group))
    return BRAID_NEW_ALIGNED(BraidGroup, 1);
  *free_list = group->next_free;
  return group;
}

/* `local` and `remote` need no reset: they sum to zero. */
static void push_group(BraidGroup **free_list, BraidGroup *group) {
  assert(braid_group_is_idle(group));
  unsigned generation = atomic_load_explicit(&group->generation, memory_order_relaxed);
  atomic_store_explicit(&group->generation, generation + 1, memory_order_relaxed);
  group->next_free = *free_list;
  *free_list = group;
}

BraidGroup *braid_group_open(BraidScheduler *scheduler) {
  Worker *self = braid__worker_hold(scheduler);
  BraidGroup *group = pop_group(&self->free_groups);
  group->owner = self;
  return prepare(group, scheduler, self);
}

BraidGroup *braid_group_open_shared(BraidScheduler *scheduler) {
  pthread_mutex_lock(&scheduler->lock);
  BraidGroup *group = pop_group(&scheduler->free_shared_groups);
  pthread_mutex_unlock(&scheduler->lock);
  return prepare(group, scheduler, braid__worker_find(scheduler));
}

static HOT void submit(Worker *self, BraidTask *task) {
  BraidGroup *group = task->group;
  BraidScheduler *scheduler = group->scheduler;
  assert(!self || self->scheduler == scheduler);
  if (BRAID_LIKELY(self && group->owner == self))
    group->local++;
  else /* Relaxed: the push below orders this before the task's own decrement. */
    atomic_fetch_add_explicit(&group->remote, 1, memory_order_relaxed);
  if (BRAID_UNLIKELY(scheduler->is_observed) && braid__observe_spawn(self, task))
    return;

  /* The policy gets a task only if this worker will soon look for it there, as its joiner or as the
   * runner of a sibling, and if its joiner is not a guest, who cannot look there at all. */
  bool for_policy = self && self->index != NO_INDEX &&
                    (BRAID_LIKELY(group->owner == self) ||
                     (group == self->inside && group->owner && group->owner->index != NO_INDEX));
  if (BRAID_UNLIKELY(!for_policy)) {
    braid__post(scheduler, task);
    return;
  }
  int target = scheduler->policy.push(scheduler->policy_state, (unsigned)self->index, task);
  assert(target >= BRAID_ANY_WORKER && target < (int)scheduler->num_workers);
  if (BRAID_UNLIKELY(target != BRAID_ANY_WORKER))
    braid__wake_worker(&scheduler->workers[target]);
  else if (BRAID_UNLIKELY(atomic_load(&scheduler->idle) > 0))
    braid__wake_for(scheduler, group);
}

void braid__submit(Worker *self, BraidTask *task) { submit(self, task); }

void braid_group_spawn(BraidGroup *group, BraidTaskFn fn, void *data) {
  Worker *self = braid__worker_find(group->scheduler);
  BraidTask *task = self ? self->free_tasks : NULL;
  if (BRAID_LIKELY(task)) {
    self->free_tasks = task->next;
    self->num_free_tasks--;
  } else {
    task = BRAID_NEW(BraidTask);
  }
  task->fn = fn;
  task->data = data;
  task->group = group;
  submit(self, task);
}

static inline void recycle(Worker *self, BraidTask *task) {
  if (task->owned_by_loop)
    return;
  if (BRAID_UNLIKELY(self->num_free_tasks == MAX_FREE_TASKS)) {
    free(task);
    return;
  }
  task->next = self->free_tasks;
  self->free_tasks = task;
  self->num_free_tasks++;
}

static HOT void execute(Worker *self, BraidTask *task) {
  BraidScheduler *scheduler = self->scheduler;
  BraidGroup *group = task->group, *outer_group = self->inside;
  assert(group->scheduler == scheduler);
  void *outer_local = braid__task_local;
  self->inside = group;
  braid__task_local = NULL;
  if (BRAID_UNLIKELY(scheduler->is_observed))
    braid__run_observed(self, task);
  else
    task->fn(task->data);
  assert(self->inside == group);
  braid__task_local = outer_local;
  self->inside = outer_group;
  recycle(self, task);
  uint64_t finished = atomic_load_explicit(&self->finished, memory_order_relaxed);
  atomic_store_explicit(&self->finished, finished + 1, memory_order_relaxed);
}

/* The decrement releases the tasks' writes to the joiner. After it the group may be reused. */
static inline void count_off(Worker *self, BraidGroup *group, long finished) {
  if (BRAID_LIKELY(group->owner == self))
    group->local -= finished;
  else if (atomic_fetch_sub(&group->remote, finished) == finished)
    braid__wake_joiners(self->scheduler, group);
}

static HOT BraidTask *find_task(Worker *self, const BraidGroup *within) {
  BraidScheduler *scheduler = self->scheduler;
  BraidTask *task;
  while (BRAID_LIKELY(self->index != NO_INDEX) &&
         (task = scheduler->policy.take(scheduler->policy_state, (unsigned)self->index, within))) {
    if (BRAID_LIKELY(braid__group_is_within(task->group, within)))
      return task;
    braid__post(scheduler, task);
  }
  return braid__queue_take(&scheduler->inbox, within);
}

bool braid_group_is_idle(const BraidGroup *group) {
  return group->local + atomic_load(&group->remote) == 0;
}

static bool should_return(Worker *self, const BraidGroup *group) {
  return group ? braid_group_is_idle(group) : atomic_load(&self->scheduler->stopping);
}

/* For a worker that is in no task and no join. Returns as braid__token_acquire does. */
static bool await_turn(Worker *self) {
  assert(self->index > 0 && !self->inside);
  if (braid__worker_is_standby(self)) {
    braid__token_release(self);
    braid__standby_wait(self->scheduler);
  }
  return braid__token_acquire(self);
}

/* Returns a task within `group`, or null when the group has finished. For a null group: any task,
 * or null when the scheduler stops. */
__attribute__((noinline)) static BraidTask *await_task(Worker *self, BraidGroup *group) {
  for (;;) {
    bool took_token = !group && await_turn(self);
    uint64_t deadline = self->scheduler->spins ? braid__wall_ns() + SPIN_NS : 0;
    BraidTask *task;
    do {
      if (should_return(self, group))
        return NULL;
      if ((task = find_task(self, group))) {
        if (took_token)
          braid__wake_for(self->scheduler, NULL);
        return task;
      }
      for (int i = 0; deadline && i < PAUSES_PER_POLL; i++)
        braid__cpu_relax();
    } while (deadline && braid__wall_ns() < deadline);

    /* The last finisher knows itself by taking `remote` to zero, so all must be counted there. */
    if (group && group->local) {
      atomic_fetch_add(&group->remote, group->local);
      group->local = 0;
    }
    braid__sleep_announce(self, group);
    if (should_return(self, group) || (task = find_task(self, group))) {
      braid__sleep_cancel(self);
      return task;
    }
    if (!group)
      braid__token_release(self);
    braid__sleep_commit(self);
  }
}

/* A new standby worker answers for the wake-ups that were put off while it started and queued. */
static BraidTask *find_first_task_on_standby(Worker *self) {
  await_turn(self);
  braid__standby_arrive(&self->scheduler->standby);
  BraidTask *task = find_task(self, NULL);
  if (task)
    braid__wake_for(self->scheduler, NULL);
  return task;
}

void braid__serve(Worker *self) {
  BraidTask *task = braid__worker_is_standby(self) ? find_first_task_on_standby(self) : NULL;
  while (task || (task = await_task(self, NULL))) {
    BraidGroup *group = task->group;
    long streak = 0;
    do {
      execute(self, task);
      streak++;
      task = braid__worker_is_standby(self) ? NULL : find_task(self, NULL);
    } while (task && task->group == group);
    count_off(self, group, streak);
  }
  braid__token_release(self);
}

static HOT void help(Worker *self, BraidGroup *group) {
  BraidTask *task;
  while (!braid_group_is_idle(group) &&
         ((task = find_task(self, group)) || (task = await_task(self, group)))) {
    BraidGroup *its_group = task->group;
    assert(braid__group_is_within(its_group, group));
    execute(self, task);
    count_off(self, its_group, 1);
  }
}

__attribute__((noinline)) static void wait_slowly(BraidGroup *group) {
  BraidScheduler *scheduler = group->scheduler;
  Worker *self = braid__worker_hold(scheduler);
  if (group->owner && group->owner != self)
    braid__fatal("a group that is not shared must be joined by the thread that opened it");
  BraidTraceMark start = {0};
  if (scheduler->trace)
    start = braid__trace_begin_join(scheduler->trace, group);
  help(self, group);
  if (scheduler->trace)
    braid__trace_end_join(scheduler->trace, start, group);
  braid__worker_release(self);
}

static HOT void wait_for(BraidGroup *group) {
  Worker *self = braid__this_worker;
  if (BRAID_LIKELY(self && group->owner == self && !self->scheduler->trace))
    help(self, group);
  else
    wait_slowly(group);
}

void braid_group_wait(BraidGroup *group) { wait_for(group); }

void braid_group_join(BraidGroup *group) {
  wait_for(group);
  Worker *owner = group->owner;
  if (BRAID_LIKELY(owner)) {
    push_group(&owner->free_groups, group);
    braid__worker_release(owner);
    return;
  }
  BraidScheduler *scheduler = group->scheduler;
  pthread_mutex_lock(&scheduler->lock);
  push_group(&scheduler->free_shared_groups, group);
  pthread_mutex_unlock(&scheduler->lock);
}
