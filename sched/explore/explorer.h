/* The explorer runs tasks one at a time, and switches between them at their boundaries as a
 * schedule says. Every item of a loop is a task, and every open task has a thread, so it takes one
 * core to hold any number open.
 *
 * It takes the place of the workers for the loops of one call. Threads that it did not start, and
 * the groups that are not loops, go on as usual. */
#ifndef BRAID_EXPLORE_EXPLORER_H
#define BRAID_EXPLORE_EXPLORER_H

#include "braid/scheduler.h"
#include "explore/census.h"

typedef struct Exploration {
  const Schedule *schedule;
  /* A task that reaches no boundary for this long is taken to spin, waiting for a held one. */
  uint64_t patience_ns;
  /* A task must stay blocked for this long before others run. It is for a process with threads of
   * its own, which may be what the task waits for. */
  uint64_t grace_ns;
  Census *census; /* is filled in, unless it is null */

  /* What came of it. */
  size_t missed_moves; /* for tasks that the run did not make */
  size_t waits;        /* how often a task blocked, so that others ran out of their turn */
} Exploration;

/* Calls `root` on this thread. */
void braid__explore(Exploration *exploration, BraidTaskFn root, void *data);

/* The task that the calling thread is running, if it is an explorer's. */
typedef struct ExploredTask ExploredTask;
extern BRAID_THREAD_LOCAL ExploredTask *braid__explored_task;

/* Ends the calling task's segment, and returns when the schedule lets the next one run. It does
 * nothing on another thread. */
void braid__boundary(void);

/* The calling task's key and segment, or zero on another thread. */
typedef struct Segment {
  uint64_t key;
  uint32_t number;
} Segment;

Segment braid__explored_segment(void);

/* For the scheduler: in an explored task, these stand for its lineage, and for spawning and joining
 * the tasks of a loop. */
struct LoopRun;
struct Lineage *braid__explored_lineage(void);
void braid__explore_loop(struct LoopRun *run);

#endif
