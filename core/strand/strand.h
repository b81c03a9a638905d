/* A strand is what a task inherits from the task that started it: its scope, its position in the
 * output, and what may run beside it. It lives on its task's stack. */
#ifndef BRAID_STRAND_STRAND_H
#define BRAID_STRAND_STRAND_H

#include "common.h"
#include "output/sequence.h"
#include "runner/runner.h"
#include "runtime/task_local.h"

typedef struct Collector Collector;

/* Where other passes of the run may be running. This describes the plan, not the schedule, so it is
 * the same with one worker. */
typedef enum Concurrency {
  CONCURRENCY_NONE,
  CONCURRENCY_OTHER_MODULES,
  CONCURRENCY_SAME_MODULE
} Concurrency;

/* How the parallel loops of MLIR's that a task starts must run. All but the first keep them on
 * its thread and in order: for the sake of an instrument, of ops that are tied to their siblings,
 * or of a pass's threading. */
typedef enum LoopRule {
  LOOPS_PARALLEL,
  LOOPS_INLINE_WHILE_WATCHED,
  LOOPS_INLINE_FOR_TIES,
  LOOPS_INLINE,
} LoopRule;

/* exec/exclusion.c decides these; a strand only carries them. */
typedef struct Exclusion {
  Concurrency concurrency;
  LoopRule loops;
  MlirOperation unsearched; /* the op of a pass, until it has been searched for ties */
  bool has_ties;
} Exclusion;

/* What to blame for a crash. */
typedef struct Activity {
  const char *kind; /* "pass" and the like */
  MlirStringRef name;
  MlirOperation op; /* may be null */
} Activity;

typedef struct Strand {
  BraidRunner *runner;
  struct Run *run;     /* null outside a run */
  MlirContext context; /* whose diagnostics are put in order: the run's, or null */
  const BraidScope *scope;
  const Activity *activity; /* may be null */
  Exclusion exclusion;

  /* The innermost pass whose own code is waiting for it, and may have attached a handler; or null.
   */
  const BraidPass *pass;
  unsigned pool_size_reads; /* by that pass's own code, as opposed to MLIR's loops */

  Position *position;          /* null if its output can go out at once */
  const Collector *collector;  /* of the innermost parallel work that it is a task of; or null */
  size_t num_diagnostics;      /* that the collector has had from it */
  atomic_bool *awaits_turns;   /* its run's; null while it holds a lock that other tasks need */
  struct Recording *recording; /* see plan/initialization.c */

  /* For work that any diagnostic makes void: it is called as one is collected, on any thread. */
  void (*on_diagnostic)(void *data);
  void *on_diagnostic_data;

  /* The innermost analysis that is being computed, and on which manager. */
  const BraidAnalysisDef *computing_def;
  BraidAnalyses *computing;
} Strand;

/* Null in a task or thread that Braid knows nothing of. */
static inline Strand *braid__strand(void) { return braid__task_local; }

/* For work on another context, whose output must not wait at a position that may outlast it. The
 * rest of what it is doing stays. */
static inline void braid__strand_leave_run(Strand *strand) {
  *strand = (Strand){.runner = strand->runner,
                     .scope = strand->scope,
                     .activity = strand->activity,
                     .pass = strand->pass};
}

/* A copy of the calling task's strand, or an empty one. */
static inline Strand braid__strand_inherit(void) {
  return braid__strand() ? *braid__strand() : (Strand){0};
}

/* Calls `work` with `strand` as the calling task's. Nothing else gives a task a strand. */
void braid__strand_run(Strand *strand, void (*work)(void *data), void *data);

/* Gives each of a strand's tasks a position, and their diagnostics to those positions. */
struct Collector {
  Strand parent;       /* what the tasks inherit; what it points to must outlast them */
  bool is_parents_own; /* the tasks are parts of the parent's work, so it is blamed for a crash */
  bool runs_in_order;  /* no task starts before those at earlier positions have ended */
  struct Turns *turns; /* null if they cannot wait for each other */

  Sequence *sequence;
  MlirDiagnosticHandlerID handler;
};

/* The collector must not move between these. The second returns the sequence, for the caller to
 * commit or retract. With no context, tasks get no position and their output has no order. */
void braid__collector_open(Collector *collector, size_t count, Flow flow);
Sequence *braid__collector_close(Collector *collector);

/* Calls `work` as the task at `index`. Any number of threads may call this at once. */
void braid__collector_run(const Collector *collector, size_t index, void (*work)(void *data),
                          void *data);

/* All three, for one piece of work whose output the caller wants to hold. */
Sequence *braid__run_held(Strand parent, void (*work)(void *data), void *data);

/* Whose output comes last if the calling task crashes. It is safe in a signal handler. */
const Position *braid__position_to_blame(void);

#endif
