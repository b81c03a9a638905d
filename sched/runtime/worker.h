/* Workers, and the scheduler that they belong to.
 *
 * Workers 1 and up are threads that the scheduler starts. A calling thread becomes worker 0 while
 * it has a group open. If another holds that place, it becomes a guest: a worker with no index,
 * unknown to the policy, that spawns into the inbox and takes from there. */
#ifndef BRAID_RUNTIME_WORKER_H
#define BRAID_RUNTIME_WORKER_H

#include "machine/jobserver.h"
#include "machine/placement.h"
#include "policies/queue.h"
#include "runtime/standby.h"
#include "runtime/task_local.h"

enum { NO_INDEX = -1 };

typedef enum WorkerState {
  WORKER_AWAKE,
  WORKER_ASLEEP,
  WORKER_UNSTARTED,
  WORKER_FAILED, /* its thread could not be created */
} WorkerState;

struct Worker {
  /* Constant. */
  _Alignas(BRAID_CACHE_LINE) BraidScheduler *scheduler;
  Worker *next; /* in the scheduler's roster */
  int index;

  /* Its own thread's alone. */
  unsigned holds;     /* open groups and entries; a lent thread leaves when none is left */
  BraidGroup *inside; /* the group of the running task */
  Worker *outer;      /* the same thread's worker in another scheduler */
  BraidTask *free_tasks;
  unsigned num_free_tasks;
  BraidGroup *free_groups;
  uint64_t random;
  Lineage lineage;            /* of the running task, if the scheduler is observed */
  int token;                  /* make's, or NO_TOKEN */
  _Atomic(uint64_t) finished; /* tasks; a standby worker reads it now and then */

  /* Shared; sleep.c has the protocol. */
  _Alignas(BRAID_CACHE_LINE) atomic_uint state;
  _Atomic(const BraidGroup *) waits_for; /* while asleep: the group being joined, or null */
  atomic_bool taken;                     /* a lent worker's place has a thread in it */
  atomic_bool was_dealt;                 /* a policy has given it a task since it last looked */
  pthread_t thread;                      /* guarded by the scheduler's lock */
  bool has_thread;
};

struct BraidScheduler {
  /* Constant. */
  BraidPolicy policy;
  void *policy_state;
  BraidTrace *trace;
  struct Replay *replay;
  Placement *placement;
  Worker *workers;
  unsigned num_workers, width;
  BraidOrder order;
  uint64_t seed, grain;
  bool is_observed; /* by a trace, a seed, a replay or its policy: tasks take the slower path */
  bool spins;       /* false when there are more workers than CPUs */
  bool needs_tokens;
  int stop_event; /* with tokens: a descriptor that becomes readable when the scheduler stops */

  /* How many workers are asleep or unstarted. Every spawn reads it. */
  _Alignas(BRAID_CACHE_LINE) atomic_int idle;
  _Atomic(Worker *) roster; /* guests, then workers by index; grows at the front */
  atomic_bool stopping;
  atomic_uint threads_started;
  atomic_int thread_error;
  atomic_int tokenless; /* started workers that need a token and have none */

  /* Tasks that the policy does not hold: those of guests, of threads that are not workers and of
   * shared groups, those spawned into an unrelated group, and those set aside by a join. */
  TaskQueue inbox;

  Standby standby;

  pthread_mutex_t lock; /* guards thread creation and what follows */
  BraidGroup *free_shared_groups;
};

/* The innermost worker that this thread is, if any. */
extern BRAID_THREAD_LOCAL Worker *braid__this_worker;

/* Returns the worker that this thread is in `scheduler`, or null. */
static inline Worker *braid__worker_find(const BraidScheduler *scheduler) {
  Worker *worker = braid__this_worker;
  while (worker && BRAID_UNLIKELY(worker->scheduler != scheduler))
    worker = worker->outer;
  return worker;
}

static inline bool braid__worker_is_standby(const Worker *worker) {
  return worker->index >= worker->scheduler->standby.first_worker;
}

void braid__worker_init(Worker *worker, BraidScheduler *scheduler, int index);
void braid__worker_destroy(Worker *worker);
Worker *braid__worker_attach(BraidScheduler *scheduler);
void braid__worker_detach(Worker *worker);

/* Makes this thread a worker, if it is not one, until the matching release. */
static inline Worker *braid__worker_hold(BraidScheduler *scheduler) {
  Worker *worker = braid__worker_find(scheduler);
  if (BRAID_UNLIKELY(!worker))
    worker = braid__worker_attach(scheduler);
  worker->holds++;
  return worker;
}

static inline void braid__worker_release(Worker *worker) {
  assert(worker->holds > 0);
  if (BRAID_UNLIKELY(--worker->holds == 0))
    braid__worker_detach(worker);
}

/* Creates the thread of a worker that the caller moved out of WORKER_UNSTARTED. On failure the
 * scheduler gives up on every worker that has not started, and this returns false. */
bool braid__worker_start(Worker *worker);

/* Defined in scheduler.c. As braid_scheduler_create, but a `replay` that is not null takes the
 * policy's place, and decides the number of workers. It must outlive the scheduler. */
BraidScheduler *braid__scheduler_create(BraidSchedulerOptions given, struct Replay *replay);

/* Defined in token.c, for a started worker that is in no task. */

/* Waits until the worker may look for tasks, or the scheduler stops. Returns whether it took a
 * token, and so answers for the wake-ups that were put off meanwhile. */
bool braid__token_acquire(Worker *self);
void braid__token_release(Worker *self);

/* Defined in group.c. */

/* Counts a task, whose fields are set, in its group and makes it ready. `self` may be null. */
void braid__submit(Worker *self, BraidTask *task);

/* Runs tasks until the scheduler stops. */
void braid__serve(Worker *self);

#endif
