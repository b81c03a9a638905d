#include "runtime/observed.h"

#include "replay/replay.h"
#include "support/os.h"
#include "trace/events.h"

#include <sched.h>

enum {
  /* With a seed, one task in PERTURB_ONE_IN yields first, and as many sleep for a moment. */
  PERTURB_ONE_IN = 8,
  PERTURB_MAX_NS = 100000,
};

bool braid__observe_spawn(Worker *self, BraidTask *task) {
  BraidScheduler *scheduler = task->group->scheduler;
  if (!task->owned_by_loop)
    task->key = self ? braid__next_key(&self->lineage) : 0;
  if (scheduler->trace)
    braid__trace_spawn(scheduler->trace, task);
  if (scheduler->replay)
    braid__replay_hold(scheduler->replay, task);
  return scheduler->replay;
}

static void perturb(Worker *self) {
  uint64_t dice = braid__random(&self->random);
  if (dice % PERTURB_ONE_IN == 0)
    sched_yield();
  else if (dice % PERTURB_ONE_IN == 1)
    nanosleep(&(struct timespec){.tv_nsec = (long)((dice >> 32) % PERTURB_MAX_NS)}, NULL);
}

static void call_and_tell_policy(Worker *self, BraidTask *task) {
  BraidScheduler *scheduler = self->scheduler;
  uint64_t start_ns = braid__wall_ns();
  task->fn(task->data);
  scheduler->policy.finish(scheduler->policy_state, (unsigned)self->index, task,
                           braid__wall_ns() - start_ns);
}

void braid__run_observed(Worker *self, BraidTask *task) {
  BraidScheduler *scheduler = self->scheduler;
  if (scheduler->seed)
    perturb(self);
  BraidTraceMark start = {0};
  if (scheduler->trace)
    start = braid__trace_begin_task(scheduler->trace, task);
  if (scheduler->replay) /* only now, so that a trace of the replay shows its order */
    braid__replay_started(scheduler->replay, task);

  Lineage outer = self->lineage;
  self->lineage = (Lineage){.key = task->key};
  if (scheduler->policy.finish && self->index != NO_INDEX)
    call_and_tell_policy(self, task);
  else
    task->fn(task->data);
  self->lineage = outer;
  if (scheduler->trace)
    braid__trace_end_task(scheduler->trace, start, task);
}
