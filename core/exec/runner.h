/* The beginning and end of a run. */
#ifndef BRAID_EXEC_RUNNER_H
#define BRAID_EXEC_RUNNER_H

#include "exec/run.h"

/* A run is of a pipeline, or of one stand-in that MLIR has reached. */
typedef struct Launch {
  BraidRunner *runner;
  MlirOperation op;
  BraidPipeline *pipeline;
  MlirPass stand_in;
  MlirPassManager manager; /* that the pipeline is borrowed from; may be null */
  pthread_t caller;
  bool verifies, owns_context;

  /* Runs the plan, with braid__execute_root, in place of a plain call of that. May be null. */
  bool (*execute)(Run *run, Plan *plan, MlirOperation op);

  bool is_verified; /* set by the run: the verifier has seen every change */
} Launch;

bool braid__launch(Launch *launch);
bool braid__execute_root(Run *run, Plan *plan, MlirOperation op);

/* resources.c. From now on, new resources take their final names in the order of the output. */
void braid__order_new_resources(void);

/* recovery.c. For `execute`, if the manager has a crash reproducer. */
bool braid__execute_with_reproducer(Run *run, Plan *plan, MlirOperation op);

/* braid_runner_run_manager, for a driver, which has the context to itself and will not look at the
 * IR after a failure. It also clears `*is_verified` unless the verifier has seen every change. */
bool braid__runner_run(BraidRunner *runner, MlirPassManager manager, MlirOperation op,
                       bool *is_verified);

#endif
