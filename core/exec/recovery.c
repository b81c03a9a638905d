/* A run of a manager that has MLIR's crash reproducer. MLIR's own generator writes the file and the
 * diagnostic, and as in MLIR a crash only fails the run. The run is serial, so the crash is on this
 * thread. Whatever the frames that it left behind had allocated is lost. */
#include "bridge/manager.h"
#include "exec/runner.h"

typedef struct Attempt {
  Run *run;
  Plan *plan;
  MlirOperation op;
  bool succeeded;
} Attempt;

static void attempt_run(void *data) {
  Attempt *attempt = data;
  attempt->succeeded = braid__execute_root(attempt->run, attempt->plan, attempt->op);
}

bool braid__execute_with_reproducer(Run *run, Plan *plan, MlirOperation op) {
  MlirPassManager manager = run->plans.root_manager;
  /* The reproducer records the host's choice of threading. */
  if (run->pauses_threads)
    mlirContextEnableMultithreading(run->plans.site.context, true);
  braid__reproducer_begin(manager, op);
  if (run->pauses_threads)
    mlirContextEnableMultithreading(run->plans.site.context, false);

  Strand *strand = braid__strand(), before = *strand;
  BraidScope *scope = braid__innermost_scope();
  Attempt attempt = {run, plan, op, false};
  if (!braid__survive_crash(attempt_run, &attempt)) {
    *strand = before;
    braid__task_local = strand;
    braid__scopes_abandon(scope);
    run->plans.site.has_crashed = true;
  }
  braid__reproducer_end(manager, op, attempt.succeeded);
  return attempt.succeeded;
}
