/* The state of execution, from the longest-lived to the shortest.
 *
 *   run    one pipeline on one root op
 *   frame  one plan on one op
 *   call   one pass on one op */
#ifndef BRAID_EXEC_RUN_H
#define BRAID_EXEC_RUN_H

#include "loop/loop.h"
#include "plan/plan.h"
#include "verify/verifier.h"

/* The best that a trace has said so far; see giants.h. */
typedef enum GiantState { GIANT_NONE, GIANT_OF_TENSORS, GIANT_OF_BUFFERS } GiantState;

typedef struct Run {
  Plans plans;

  /* Constant. */
  BraidRunner *runner;
  BraidRunInfo info;
  pthread_t caller;
  bool has_actions;             /* the context logs or counts each pass execution */
  bool owns_context;            /* nobody else uses it, or will see what a failure leaves */
  bool feeds_statistics;        /* to the manager's own report */
  bool pauses_threads;          /* it has turned off the context's multithreading */
  Instrumentor *analysis_hooks; /* if the run has MLIR's instrumentation: that and Braid's own */

  /* Written by the outermost frame. */
  const struct Frame *root;
  GiantState giant;
  bool checks_threads;
  bool root_is_verified; /* in full, and since then every pass has kept to its own op */

  /* Set by any task, and cleared when the root is verified in full: a pass that is not trusted
   * has excused itself from verification, or has changed what a sibling's verifier reads. */
  atomic_bool has_unchecked_claim;

  atomic_bool awaits_turns; /* see loop/turns.h */

  /* Written by any task, and read after the run. */
  atomic_bool may_have_strayed; /* some pass may have written outside its op */
} Run;

/* Turns on or off the checks that an MLIR with assertions makes while passes run, and returns
 * whether they were on. Nothing else of the run may be running. */
bool braid__run_check_threads(Run *run, bool checks);

/* Relaxed: the outermost frame reads the flag only after it has joined the task. Reading first
 * keeps the cache line shared. */
static inline void braid__doubt_validity(Run *run) {
  if (!atomic_load_explicit(&run->has_unchecked_claim, memory_order_relaxed))
    atomic_store_explicit(&run->has_unchecked_claim, true, memory_order_relaxed);
}

typedef struct Frame {
  Run *run;
  BraidAnalyses *analyses;
  MlirOperation op;
  unsigned depth; /* how many dynamic pipelines enclose it */
  bool is_module;
  Verifier *verifier;
  struct OpTally *tally;
  bool is_brief;    /* only its passes get scopes */
  bool is_in_shard; /* its op is a shard, or inside one */
} Frame;

typedef struct PassCall {
  /* Constant. */
  PipelineHandler handler; /* first, so that the call can be found from it */
  BraidPass *pass;
  const Frame *frame;
  Strand origin;            /* as it was when the pass began */
  PipelineParent as_parent; /* for MLIR's instrumentation, if there is any */

  /* Written by any of its tasks and threads. */
  atomic_int claims;           /* on the pass's own op; see claim.c */
  atomic_bool skipped_a_level; /* a pipeline ran on an op below the children of that op */
  atomic_bool was_refused;     /* a pipeline on a shard, which an instrument would have seen */
  _Atomic(struct HeldOutput *) held; /* see foreign_threads.c */
} PassCall;

#endif
