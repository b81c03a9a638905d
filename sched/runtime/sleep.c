/* Sleeping and waking.
 *
 * A sleeper and a waker each write, then read what the other writes:
 *
 *   sleeper                                  waker
 *   idle += 1; state = ASLEEP                publish a task, finish a group, or set `stopping`
 *   look for a task, or the group's end      if idle > 0, look for an ASLEEP state
 *   wait while state == ASLEEP               state = AWAKE; idle -= 1; wake the futex
 *
 * All of these are sequentially consistent, so at least one side sees the other: no wake-up is
 * lost. Whoever moves a state from ASLEEP or UNSTARTED to AWAKE does so by compare-and-swap and
 * lowers `idle`, so each sleep is counted off once and two tasks wake two workers. A sleeper raises
 * `idle` before it can be claimed, so `idle` never understates.
 *
 * A task wakes the joiner of its own group before anyone else. That joiner may hold a lock which
 * the other ready tasks need, and then it is the only thread sure to reach the task.
 *
 * standby.c and token.c put off some wake-ups, and show that they lose none either.
 *
 * A joiner may sleep while a task that it could run lies in another worker's deque under one that
 * it could not. That costs parallelism for a while, but not progress: the deque's owner runs it. */
#include "runtime/sleep.h"

#include "runtime/counting.h"
#include "support/os.h"
#include "trace/events.h"

void braid__sleep_announce(Worker *self, const BraidGroup *within) {
  atomic_fetch_add(&self->scheduler->idle, 1);
  atomic_store(&self->waits_for, within);
  atomic_store(&self->state, WORKER_ASLEEP);
}

static bool claim(Worker *worker, WorkerState from) {
  unsigned expected = from;
  if (!atomic_compare_exchange_strong(&worker->state, &expected, WORKER_AWAKE))
    return false;
  atomic_fetch_sub(&worker->scheduler->idle, 1);
  return true;
}

void braid__sleep_cancel(Worker *self) {
  if (claim(self, WORKER_ASLEEP))
    return;
  /* A waker counted on this worker, which has found something else to do: pass the call on. The
   * group is not known here, so only a worker that may run anything will do. */
  braid__wake_for(self->scheduler, NULL);
}

void braid__sleep_commit(Worker *self) {
  BraidScheduler *scheduler = self->scheduler;
  BraidTraceMark start = {0};
  if (scheduler->trace)
    start = braid_trace_mark(scheduler->trace);
  braid__count(COUNT_SLEEPS);
  braid__wait_while(&self->state, WORKER_ASLEEP);
  if (scheduler->trace)
    braid__trace_sleep(scheduler->trace, start);
  if (self->index != NO_INDEX)
    braid__placement_update(scheduler->placement, (unsigned)self->index);
}

static bool wake(Worker *worker) {
  if (!claim(worker, WORKER_ASLEEP))
    return false;
  braid__count(COUNT_WAKE_UPS);
  braid__wake_waiters(&worker->state);
  return true;
}

void braid__pass_on_tasks(Worker *worker) {
  BraidScheduler *scheduler = worker->scheduler;
  for (;;) {
    pthread_mutex_lock(&scheduler->lock);
    BraidTask *task =
        scheduler->policy.take(scheduler->policy_state, (unsigned)worker->index, NULL);
    pthread_mutex_unlock(&scheduler->lock);
    if (!task)
      return;
    braid__post(scheduler, task);
  }
}

void braid__wake_worker(Worker *worker) {
  /* A policy that deals tasks to standby workers needs them at work. */
  if (braid__worker_is_standby(worker))
    braid__standby_end(&worker->scheduler->standby);
  if (worker->scheduler->needs_tokens)
    atomic_store(&worker->was_dealt, true);
  unsigned state = atomic_load(&worker->state);
  if (state == WORKER_ASLEEP)
    wake(worker);
  else if (state == WORKER_UNSTARTED && claim(worker, WORKER_UNSTARTED))
    braid__worker_start(worker);
  if (atomic_load(&worker->state) == WORKER_FAILED)
    braid__pass_on_tasks(worker);
}

typedef enum Fitness {
  UNFIT,
  FIT_UNSTARTED,
  FIT_FREE,
  FIT_JOINS_ANCESTOR,
  FIT_JOINS_GROUP
} Fitness;

static Fitness fitness(Worker *worker, const BraidGroup *group) {
  unsigned state = atomic_load(&worker->state);
  if (state != WORKER_ASLEEP)
    return state == WORKER_UNSTARTED ? FIT_UNSTARTED : UNFIT;
  const BraidGroup *within = atomic_load(&worker->waits_for);
  if (!within)
    return FIT_FREE;
  if (within == group)
    return FIT_JOINS_GROUP;
  return group && braid__group_descends(group, within) ? FIT_JOINS_ANCESTOR : UNFIT;
}

/* Returns false if another waker got to the worker first. */
static bool start(Worker *worker) {
  if (atomic_load(&worker->scheduler->tokenless) > 0)
    return true;
  Standby *standby = braid__worker_is_standby(worker) ? &worker->scheduler->standby : NULL;
  if (standby && !braid__standby_summon(standby))
    return true;
  if (!claim(worker, WORKER_UNSTARTED)) {
    if (standby)
      braid__standby_arrive(standby);
    return false;
  }
  /* While it seemed awake, a policy may have dealt it a task. */
  if (!braid__worker_start(worker))
    braid__pass_on_tasks(worker);
  return true;
}

void braid__wake_for(BraidScheduler *scheduler, const BraidGroup *group) {
  for (;;) {
    Worker *best = NULL;
    Fitness best_fitness = UNFIT;
    for (Worker *worker = atomic_load(&scheduler->roster); worker; worker = worker->next) {
      Fitness candidate = fitness(worker, group);
      if (candidate > best_fitness) {
        best = worker;
        best_fitness = candidate;
      }
    }
    if (!best || (best_fitness == FIT_UNSTARTED ? start(best) : wake(best)))
      return;
  }
}

void braid__wake_joiners(BraidScheduler *scheduler, const BraidGroup *group) {
  if (atomic_load(&scheduler->idle) == 0)
    return;
  for (Worker *worker = atomic_load(&scheduler->roster); worker; worker = worker->next)
    if (atomic_load(&worker->state) == WORKER_ASLEEP && atomic_load(&worker->waits_for) == group)
      wake(worker);
}

void braid__post(BraidScheduler *scheduler, BraidTask *task) {
  const BraidGroup *group = task->group;
  braid__queue_append(&scheduler->inbox, task);
  if (atomic_load(&scheduler->idle) > 0)
    braid__wake_for(scheduler, group);
}
