/* C passes in MLIR's own pass managers. Each time that one reaches a stand-in, that is a run of its
 * own, on the runner around it if there is one. */
#include "exec/exclusion.h"
#include "exec/runner.h"
#include "pass/registry.h"
#include "pass/threading.h"

typedef struct Hosting {
  pthread_t caller;
  BraidThreading threading;
  ContextLock *lock; /* null if that is BRAID_THREADING_ANY */
} Hosting;

static void *begin_hosting(MlirPass stand_in, MlirContext context) {
  const Strand *strand = braid__strand();
  MlirDialectRegistry ignored = mlirDialectRegistryCreate();
  Hosting *hosting = BRAID_NEW(Hosting);
  hosting->caller = pthread_self();
  hosting->threading = braid__pass_requirements(strand ? strand->runner : NULL, stand_in, ignored);
  if (hosting->threading != BRAID_THREADING_ANY)
    hosting->lock = braid__context_lock_retain(context);
  mlirDialectRegistryDestroy(ignored);
  return hosting;
}

static void end_hosting(void *data) {
  Hosting *hosting = data;
  if (hosting->lock)
    braid__context_lock_release(hosting->lock);
  free(hosting);
}

/* Only the plan knows of the pipelines that the pass declares in code. */
static bool execute_in_turn(Run *run, Plan *plan, MlirOperation op) {
  if (!braid__must_take_turns(plan->threading, op))
    return braid__execute_root(run, plan, op);
  ContextLock *lock = braid__context_lock_retain(mlirOperationGetContext(op));
  braid__context_lock(lock);
  bool succeeded = braid__execute_root(run, plan, op);
  braid__context_unlock(lock);
  braid__context_lock_release(lock);
  return succeeded;
}

static bool launch_on_some_runner(Launch *launch) {
  const Strand *strand = braid__strand();
  launch->verifies = !strand || !strand->run || strand->run->info.verifies;
  if (strand && (launch->runner = strand->runner))
    return braid__launch(launch);
  BraidScheduler *scheduler = braid_scheduler_create(&(BraidSchedulerOptions){.workers = 1});
  launch->runner = braid_runner_create(scheduler, NULL);
  bool succeeded = braid__launch(launch);
  braid_runner_destroy(launch->runner);
  braid_scheduler_destroy(scheduler);
  return succeeded;
}

/* A manager that has had a pass added since its last run may not have initialized that one. */
static bool run_hosted(void *data, MlirPass stand_in, MlirOperation op) {
  const Hosting *hosting = data ? data : &(Hosting){.caller = pthread_self()};
  Launch launch = {
      .op = op, .stand_in = stand_in, .caller = hosting->caller, .execute = execute_in_turn};
  bool takes_turns = braid__must_take_turns(hosting->threading, op); /* `construct` does too */
  if (takes_turns)
    braid__context_lock(hosting->lock);
  bool succeeded = launch_on_some_runner(&launch);
  if (takes_turns)
    braid__context_unlock(hosting->lock);
  return succeeded;
}

static const StandInHost host = {begin_hosting, run_hosted, end_hosting};

MlirPass braid_pass_create(const BraidPassDef *def) {
  return braid__pass_def_is_complete(def) ? braid__stand_in_create(def, &host) : (MlirPass){NULL};
}

MlirLogicalResult braid_pass_register(const BraidPassDef *def) {
  return braid__result(braid__pass_register(def, &host));
}
