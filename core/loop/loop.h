/* Parallel work whose output is a serial run's. Stages, forks, shards, the tasks of a phase and
 * MLIR's own loops all run as one of these.
 *
 * A loop's items are numbered in the order of a serial run. The scheduler's tasks may take them in
 * any order, and several each. */
#ifndef BRAID_LOOP_LOOP_H
#define BRAID_LOOP_LOOP_H

#include "loop/turns.h"

typedef struct Loop {
  Collector collector; /* the caller sets `parent` and `is_parents_own` */
  size_t count;
  void (*item)(void *data, size_t index);
  void *data;
  Flow flow;              /* with FLOW_NONE, items cannot wait for their turn */
  bool opens_task_scopes; /* for items that open no scope themselves */
  Turns turns;
} Loop;

/* Runs `tasks`, whose body must call braid__loop_take once for each item; or, if that is null, the
 * items one by one on this thread. Returns the output, for the caller to commit or retract. */
Sequence *braid__loop_run(Loop *loop, const BraidLoop *tasks);

/* Returns when the item has run, here or elsewhere, or has been cut off. */
void braid__loop_take(Loop *loop, size_t index);

/* For an item: says that a serial run would stop before the item at `end`. Those from there on that
 * have not started never do, and the output of the others is dropped. */
static inline void braid__loop_cut(Loop *loop, size_t end) {
  braid__sequence_cut(loop->collector.sequence, end);
}

/* The common case: a task for each item of `items`, and their output committed. `in_turn` runs them
 * one by one on this thread. `parent` is the caller's strand, or like it. */
void braid__loop_each(const Strand *parent, const BraidLoop *items, bool opens_task_scopes,
                      bool in_turn);

/* What a trace says of a task. `op` may be null. */
BraidTaskInfo braid__task_info(const char *kind, MlirOperation op, MlirStringRef pass);

/* For a task that does a part of what the strand is doing, and has no op of its own. */
BraidTaskInfo braid__task_info_of_part(const char *kind, const Strand *strand);

#endif
