/* A strand is what a task inherits from the task that started it: its scope, its place in the
 * output, and what may run beside it. It lives on its task's stack. */
#ifndef BRAID_STRAND_STRAND_H
#define BRAID_STRAND_STRAND_H

#include "common.h"
#include "output/sink.h"
#include "runner/runner.h"
#include "runtime/task_local.h"

typedef struct Transcript Transcript;
typedef struct Handover Handover;
typedef struct Sequence Sequence;
typedef struct Turns Turns;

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
  MlirContext context; /* the run's */
  const BraidScope *scope;
  const Activity *activity; /* may be null */
  Exclusion exclusion;

  /* The innermost pass whose own code is waiting for it, and may have attached a handler; or null.
   */
  const BraidPass *pass;
  unsigned pool_size_reads; /* by that pass's own code, as opposed to MLIR's loops */

  Transcript *transcript;    /* where output waits; null if it can go out at once */
  const Handover *collector; /* whose diagnostic handler fills that transcript */
  Position position;
  size_t num_diagnostics;      /* that the handler has had from it */
  atomic_bool *awaits_turns;   /* its run's; null while it holds a lock that other tasks need */
  struct Recording *recording; /* see once.c */

  /* The innermost analysis that is being computed, and on which manager. */
  const BraidAnalysisDef *computing_def;
  BraidAnalyses *computing;
} Strand;

/* Null in a task or thread that Braid knows nothing of. */
static inline Strand *braid__strand(void) { return braid__task_local; }

/* For work on another context, whose output must not wait in a transcript that may outlast it. The
 * rest of what it is doing stays. */
static inline void braid__strand_leave_run(Strand *strand) {
  *strand = (Strand){.runner = strand->runner,
                     .scope = strand->scope,
                     .activity = strand->activity,
                     .pass = strand->pass};
}

/* A strand that is being passed on to other tasks. What it points to must outlast them. */
struct Handover {
  Strand parent;
  bool opens_task_scopes; /* for tasks that do their parent's own work, and open no scope */
  bool is_collecting;
  MlirDiagnosticHandlerID handler;
  Sequence *sequence; /* null unless the order of the tasks' transcripts is known beforehand */
  Turns *turns;       /* null if its tasks cannot wait for each other */
  bool runs_in_order; /* they need not */
  Sink *sink;         /* while it is collecting */
};

/* A run inside another runner's pass goes on with that runner's output. */
static inline Sink *braid__strand_sink(const Strand *strand) {
  return strand->collector ? strand->collector->sink : strand->runner->sink;
}

/* From now until the second call, the tasks' diagnostics go to their transcripts. The handover must
 * not move meanwhile. Outside a run this does nothing, and tasks get no transcript. */
void braid__handover_collect(Handover *handover);
void braid__handover_stop_collecting(Handover *handover);

/* Calls `work` on this thread with a strand like the parent's. This is the only place where a
 * strand is made. If the handover is collecting, output goes to `transcript`; if not, it goes where
 * the parent's would, so tasks must take turns unless the parent has no transcript. Any number of
 * threads may call this at once. */
void braid__handover_run(const Handover *handover, Transcript *transcript,
                         void (*work)(void *data, size_t index), void *data, size_t index);

/* For tasks that look for the first failure among them. It orders nothing. */
static inline void braid__lower_to(atomic_size_t *least, size_t value) {
  size_t seen = atomic_load_explicit(least, memory_order_relaxed);
  while (value < seen && !atomic_compare_exchange_weak_explicit(
                             least, &seen, value, memory_order_relaxed, memory_order_relaxed))
    continue;
}

typedef void (*DescribeFn)(void *data, size_t index, BraidTaskInfo *info);

/* `op` may be null. */
BraidTaskInfo braid__task_info(const char *kind, MlirOperation op, MlirStringRef pass);

/* For a task that does a part of what the strand is doing, and has no op of its own. */
BraidTaskInfo braid__task_info_of_part(const char *kind, const Strand *strand);

/* Runs a loop whose body calls braid__handover_run, and waits for it. */
void braid__handover_join(const Handover *handover, const BraidLoop *loop);

/* Runs the items of a loop as tasks, and commits their output in index order. `in_turn` runs them
 * one by one on this thread. The handover is from the calling task. */
void braid__handover_loop(Handover *handover, const BraidLoop *loop, bool in_turn);

#endif
