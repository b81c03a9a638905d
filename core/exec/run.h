/* The state of execution, from the longest-lived to the shortest.
 *
 *   runner  settings, instruments and the thread pool; outlives runs
 *   run     one pipeline on one root op; owns the plans
 *   frame   one plan on one op
 *   strand  what a task knows of where it stands: its scope, and where its output goes */
#ifndef BRAID_EXEC_RUN_H
#define BRAID_EXEC_RUN_H

#include "braid/instrument.h"
#include "bridge/context.h"
#include "bridge/passes.h"
#include "common.h"
#include "runtime/task_local.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct Transcript Transcript;

typedef struct RunnerData {
  const void *key;
  void *value;
  void (*destroy)(void *value);
} RunnerData;

struct BraidRunner {
  BRAID_ARRAY(RunnerData) data;
  BraidScheduler *scheduler;
  BraidRunnerOptions options;
  Pool *pool;
  BraidInstrument instruments[BRAID_MAX_INSTRUMENTS];
  unsigned num_instruments;
  bool needs_serial, reads_failed_ir, skips_verifier;
  atomic_bool is_cancelled;
};

static inline bool braid__is_cancelled(const BraidRunner *runner) {
  return atomic_load_explicit(&runner->is_cancelled, memory_order_relaxed);
}

/* 0 if it is not known. */
static inline uint64_t braid__known_cost(const BraidRunner *runner, MlirOperation op) {
  const BraidRunnerOptions *options = &runner->options;
  return options->known_cost ? options->known_cost(op, options->known_cost_data) : 0;
}

typedef struct Interned {
  MlirIdentifier text;
  BraidPipeline *pipeline;
} Interned;

typedef struct Run {
  /* Constant. */
  BraidRunner *runner;
  MlirContext context;
  MlirLocation location; /* the root's, for errors that have no op of their own */
  const BraidPipeline *root_pipeline;
  pthread_t caller;
  unsigned generation; /* for MLIR, which initializes a pass manager once for each */
  bool is_serial;      /* nothing may leave the calling thread */
  bool verifies;       /* after each pass that may have changed its op */
  bool has_actions;    /* the context logs or counts each pass execution */

  pthread_mutex_t plan_lock; /* recursive; guards the two arrays and the making of plans */
  BRAID_ARRAY(BraidPipeline *) planned;
  BRAID_ARRAY(Interned) interned;

  /* Held by a serial pipeline that an MLIR pass started amid parallel work. */
  pthread_mutex_t serial_lock;
} Run;

typedef struct Frame {
  Run *run;
  MlirOperation op;
  BraidAnalyses *analyses;
  NativeAnalyses *native;
  unsigned depth; /* how many dynamic pipelines enclose it */
} Frame;

/* What to blame for a crash. */
typedef struct Activity {
  const char *kind; /* "pass" and the like */
  MlirStringRef name;
  MlirOperation op; /* may be null */
} Activity;

/* A strand lives on its task's stack. A task that Braid starts copies its parent's. */
typedef struct Strand {
  BraidRunner *runner;
  Run *run; /* null outside a run */
  const BraidScope *scope;
  const Activity *activity; /* may be null */

  Transcript *transcript; /* where output waits; null if it can go out at once */
  const void *catcher;    /* the diagnostic handler that fills the transcript */
  bool is_foreign;        /* Braid did not start this task, so it has no place in the output */

  /* These describe the plan, not the schedule: they are the same with one worker. */
  bool is_concurrent; /* other passes of the run may be running */
  bool shares_module; /* some of them in the same builtin.module */
  bool holds_serial_lock;
  bool keeps_loops_inline; /* MLIR's parallel loops must run on this thread, in order */

  /* The innermost analysis that is being computed, and on which manager. */
  const BraidAnalysisDef *computing_def;
  const BraidAnalyses *computing;
} Strand;

/* Null in a task or thread that Braid knows nothing of. */
static inline Strand *braid__strand(void) { return braid__task_local; }
static inline void braid__strand_set(Strand *strand) { braid__task_local = strand; }

#endif
