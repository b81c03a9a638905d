/* The scheduler: nested fork-join on a fixed number of workers.
 *
 *   task    one call of a function, run once, to its end, on one thread
 *   group   a set of tasks that is joined as one; a group opened inside a task descends from that
 *           task's group
 *   worker  a thread that runs tasks; worker 0 is lent by a calling thread, the rest are started
 *           on demand; where they far outnumber CPUs, most are standby workers, which take a task
 *           only when the others stall
 *   policy  the rule for which worker runs which ready task (braid/policy.h)
 *   loop    indexed items that the scheduler batches into tasks and orders by cost
 *
 * In all of Braid's headers, zero selects the default for a field of a structure that a caller
 * fills in.
 *
 * Running out of memory ends the process with a message. */
#ifndef BRAID_SCHEDULER_H
#define BRAID_SCHEDULER_H

#include "braid/version.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct BraidScheduler BraidScheduler;
typedef struct BraidGroup BraidGroup;
typedef struct BraidPolicy BraidPolicy;
typedef struct BraidTrace BraidTrace;

typedef void (*BraidTaskFn)(void *data);

enum { BRAID_MAX_WORKERS = 1024 };

typedef enum BraidOrder {
  BRAID_ORDER_DEFAULT, /* whichever the policy prefers */
  BRAID_ORDER_COST,    /* a loop's costliest items start first */
  BRAID_ORDER_SOURCE,  /* a loop's items start by index */
} BraidOrder;

typedef enum BraidPin {
  BRAID_PIN_NONE,
  BRAID_PIN_CORES, /* one core each, before any core's second hardware thread is used */
} BraidPin;

typedef struct BraidSchedulerOptions {
  unsigned workers;          /* the calling thread included; default braid_default_workers() */
  const BraidPolicy *policy; /* default "steal" */
  BraidOrder order;
  BraidPin pin;
  uint64_t seed;        /* nonzero perturbs order, victims and timing, to shake out races */
  const char *topology; /* an hwloc synthetic description, such as "pack:2 core:32 pu:1" */
  BraidTrace *trace;    /* records tasks, joins and sleep; must outlive the scheduler */

  /* Under make -jN a started worker runs tasks only while it holds one of make's tokens; and if
   * make withholds its jobserver or was given -j1, `workers` defaults to 1. This turns both off. */
  bool ignores_jobserver;

  /* Work is cut into tasks of about this many ops, or this cost; 1 gives each item a task. By
   * default the size suits the work and the workers. */
  uint64_t grain;
} BraidSchedulerOptions;

/* Returns the smaller of the affinity mask's size and the cgroup's CPU quota, rounded up. */
unsigned braid_default_workers(void);

/* Starts no thread. `options` may be null. Returns null, with errno set to EINVAL, if `workers`
 * exceeds BRAID_MAX_WORKERS or hwloc rejects `topology`. */
BraidScheduler *braid_scheduler_create(const BraidSchedulerOptions *options);

/* Stops the workers. Every group must have been joined. */
void braid_scheduler_destroy(BraidScheduler *scheduler);

/* The worker count, which never changes, even if some threads could not be created. */
unsigned braid_scheduler_workers(const BraidScheduler *scheduler);

/* The number of workers to cut work for. It is the worker count, except in the replay of a schedule
 * whose tasks were cut for another. */
unsigned braid_scheduler_width(const BraidScheduler *scheduler);

/* The grain given at creation, or the one that a replayed schedule had; or 0. */
uint64_t braid_scheduler_grain(const BraidScheduler *scheduler);

/* How many threads the scheduler has created so far. */
unsigned braid_scheduler_threads_started(const BraidScheduler *scheduler);

/* The errno value with which creating a thread failed, or 0. The scheduler goes on with fewer. */
int braid_scheduler_thread_error(const BraidScheduler *scheduler);

/* The trace given at creation, or null. */
BraidTrace *braid_scheduler_trace(const BraidScheduler *scheduler);

/* Whether loops run on the calling thread, in index order, without making tasks. */
bool braid_scheduler_is_sequential(const BraidScheduler *scheduler);

/* Whether a loop's costs would be put to use, so that they are worth estimating. */
bool braid_scheduler_wants_costs(const BraidScheduler *scheduler);

/* Calls `fn` on this thread, which counts as a worker until `fn` returns. Groups work without
 * this, but then the thread takes and gives up its place around each outermost group. */
void braid_scheduler_enter(BraidScheduler *scheduler, BraidTaskFn fn, void *data);

/* Opens a group, from any thread. The same task, or the same thread outside any task, must join
 * it. */
BraidGroup *braid_group_open(BraidScheduler *scheduler);

/* Opens a group that any thread may wait for or join. Its tasks bypass the policy and pass through
 * one locked queue, so they should be few. */
BraidGroup *braid_group_open_shared(BraidScheduler *scheduler);

/* Adds a task. Any thread may call this, worker or not, provided that the group cannot be joined
 * meanwhile. What the caller wrote before is visible to the task. */
void braid_group_spawn(BraidGroup *group, BraidTaskFn fn, void *data);

/* Returns once the group has no unfinished task; what its tasks wrote is then visible. Meanwhile
 * the thread runs tasks of this group and its descendants, and no others, so it may hold a lock
 * that unrelated tasks take. */
void braid_group_wait(BraidGroup *group);

/* Waits, then frees the group. */
void braid_group_join(BraidGroup *group);

/* Whether braid_group_wait would return at once. For those who may wait for the group. */
bool braid_group_is_idle(const BraidGroup *group);

/* Item `after` starts only when item `before`, which must have the lower index, has finished. */
typedef struct BraidEdge {
  size_t before, after;
} BraidEdge;

/* Bytes that need not end with a null. */
typedef struct BraidText {
  const char *data;
  size_t length;
} BraidText;

/* What a task is about, for policies and traces. Any field may be empty. Braid allocates it. */
typedef struct BraidTaskInfo {
  BraidText kind;       /* such as "pipeline"; docs/reference/policies.md lists Braid's own */
  BraidText op, symbol; /* the name of the op that it works on, and that op's symbol */
  BraidText pass;       /* the first that it runs, or the pass or phase that it is a part of */
  uint64_t subject;     /* equal for the tasks of a run that work on the same op; under 2^53 */
} BraidTaskInfo;

typedef struct BraidLoop {
  size_t count;
  void (*body)(void *data, size_t index);
  void *data;
  const uint64_t *costs; /* per item, in microseconds, roughly; default all 1 */
  const BraidEdge *edges;
  size_t num_edges;
  /* Optional. If anybody will look, it is called for the first item of each task, before any item
   * starts. The texts must last until the loop has ended. */
  void (*describe)(void *data, size_t index, BraidTaskInfo *info);
} BraidLoop;

/* Calls the body once for each index and returns when all have finished, waiting as
 * braid_group_wait does. Cheap neighbours share a task unless the loop has edges. */
void braid_loop_run(BraidScheduler *scheduler, const BraidLoop *loop);

#ifdef __cplusplus
}
#endif

/* It comes last because it needs the types above. braid_scheduler_create needs a policy's size. */
#include "braid/policy.h"

#endif
