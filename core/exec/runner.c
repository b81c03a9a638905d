/* Runners, and the beginning and end of a run. */
#include "analysis/manager.h"
#include "exec/execute.h"
#include "exec/phase.h"
#include "exec/pool.h"
#include "exec/transcript.h"
#include "instrument/scope.h"
#include "plan/pipeline.h"

BraidRunner *braid_runner_create(BraidScheduler *scheduler, const BraidRunnerOptions *options) {
  if (!braid__adaptor_layout_holds())
    braid__fatal(
        "this MLIR lays out its pass managers differently from the one Braid was built for");
  BraidRunner *runner = BRAID_NEW(BraidRunner);
  runner->scheduler = scheduler;
  if (options)
    runner->options = *options;
  runner->pool = braid__pool_create(runner);
  if (braid_scheduler_trace(scheduler))
    braid__runner_trace(runner, braid_scheduler_trace(scheduler));
  return runner;
}

void braid_runner_destroy(BraidRunner *runner) {
  if (!runner)
    return;
  braid__pool_destroy(runner->pool);
  for (unsigned i = 0; i < runner->num_instruments; i++)
    if (runner->instruments[i].destroy)
      runner->instruments[i].destroy(runner->instruments[i].data);
  BRAID_EACH (kept, runner->data)
    if (kept->destroy)
      kept->destroy(kept->value);
  free(runner->data.items);
  free(runner);
}

static RunnerData *find_data(const BraidRunner *runner, const void *key) {
  BRAID_EACH (kept, runner->data)
    if (kept->key == key)
      return kept;
  return NULL;
}

void braid_runner_set_data(BraidRunner *runner, const void *key, void *value,
                           void (*destroy)(void *)) {
  RunnerData fresh = {key, value, destroy}, *kept = find_data(runner, key);
  if (kept && kept->destroy)
    kept->destroy(kept->value);
  if (kept)
    *kept = fresh;
  else
    BRAID_PUSH(runner->data, fresh);
}

void *braid_runner_data(const BraidRunner *runner, const void *key) {
  const RunnerData *kept = find_data(runner, key);
  return kept ? kept->value : NULL;
}

void braid_runner_set_verifier(BraidRunner *runner, bool enabled) {
  runner->skips_verifier = !enabled;
}

void braid_runner_attach(BraidRunner *runner, MlirContext context) {
  /* MLIR takes a new pool only while multithreading is off, and then turns it on. */
  mlirContextEnableMultithreading(context, false);
  mlirContextSetThreadPool(context, braid__pool_interface(runner->pool));
}

/* A run is of a pipeline, or of one stand-in. */
typedef struct Launch {
  Run run;
  MlirOperation op;
  BraidPipeline *pipeline;
  MlirPass stand_in;
  Plan *plan;
  bool verifies, is_verified;
} Launch;

static void make_plan(void *data) {
  Launch *launch = data;
  launch->plan = launch->pipeline ? braid__plan_root(&launch->run, launch->pipeline, launch->op)
                                  : braid__plan_hosted(&launch->run, launch->stand_in, launch->op);
}

static bool plan_and_execute(void *data) {
  Launch *launch = data;
  Run *run = &launch->run;
  braid_runner_phase(run->runner, "plan", "Planner", make_plan, launch);
  if (!launch->plan)
    return false;
  Frame frame = {
      .run = run,
      .op = launch->op,
      .analyses = braid__analyses_create(run->runner, NULL, launch->op),
      .native = braid__native_analyses_create(launch->op, NULL, run->runner->num_instruments > 0)};
  bool succeeded = braid__execute(&frame, launch->plan, NULL);
  /* Nothing verifies what a pass adds outside its op. */
  launch->is_verified = launch->plan->num_passes == 0 ||
                        (run->verifies && launch->plan->threading == BRAID_THREADING_ANY);
  braid__native_analyses_destroy(frame.native);
  braid__analyses_destroy(frame.analyses);
  if (!launch->pipeline)
    braid__plan_destroy(launch->plan);
  return succeeded;
}

static bool launch_on(BraidRunner *runner, Launch *launch) {
  /* From the top half, so as not to meet the small numbers that MLIR's pass managers use. */
  static atomic_uint next_generation = 1u << 31;
  MlirContext context = mlirOperationGetContext(launch->op);
  Run *run = &launch->run;
  *run = (Run){.runner = runner,
               .context = context,
               .location = mlirOperationGetLocation(launch->op),
               .caller = pthread_self(),
               .generation = atomic_fetch_add(&next_generation, 1),
               .verifies = launch->verifies,
               .has_actions = braid__context_has_action_handler(context),
               .plan_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
               .serial_lock = PTHREAD_MUTEX_INITIALIZER};
  run->is_serial =
      runner->needs_serial || run->has_actions || !braid__context_is_multithreaded(context);

  /* MLIR's own loops must be serial too. */
  bool pause_threads =
      run->is_serial && launch->pipeline && braid__context_is_multithreaded(context);
  if (pause_threads)
    mlirContextEnableMultithreading(context, false);
  bool succeeded = braid__strand_begin_run(run, plan_and_execute, launch);
  if (pause_threads)
    mlirContextEnableMultithreading(context, true);
  braid__run_release_pipelines(run);
  pthread_mutex_destroy(&run->plan_lock);
  pthread_mutex_destroy(&run->serial_lock);
  return succeeded;
}

static bool run_pipeline(BraidRunner *runner, BraidPipeline *pipeline, MlirOperation op,
                         bool verifies, bool *is_verified) {
  MlirStringRef anchor = braid__manager_anchor(pipeline->manager), name = braid__op_name(op);
  if (!braid__ref_is(anchor, "any") && !mlirStringRefEqual(anchor, name)) {
    braid_emit(mlirOperationGetLocation(op), MlirDiagnosticError,
               "can't run '%.*s' pass manager on '%.*s' op", BRAID_REF_ARGS(anchor),
               BRAID_REF_ARGS(name));
    return false;
  }
  Launch launch = {.op = op, .pipeline = pipeline, .verifies = verifies};
  bool succeeded = launch_on(runner, &launch);
  *is_verified &= launch.is_verified;
  return succeeded;
}

MlirLogicalResult braid_runner_run(BraidRunner *runner, BraidPipeline *pipeline, MlirOperation op) {
  return braid__result(run_pipeline(runner, pipeline, op, !runner->skips_verifier, &(bool){false}));
}

MlirLogicalResult braid_runner_run_text(BraidRunner *runner, MlirStringRef text, MlirOperation op) {
  Text problem = {0};
  BraidPipeline *pipeline = braid_pipeline_parse(text, braid__collect, &problem);
  if (!pipeline)
    braid_emit(mlirOperationGetLocation(op), MlirDiagnosticError, "cannot parse the pipeline: %s",
               braid__text_string(&problem));
  bool succeeded = pipeline && mlirLogicalResultIsSuccess(braid_runner_run(runner, pipeline, op));
  braid_pipeline_destroy(pipeline);
  free(problem.data);
  return braid__result(succeeded);
}

bool braid__runner_run(BraidRunner *runner, MlirPassManager manager, MlirOperation op,
                       bool *is_verified) {
  BraidPipeline *pipeline = braid_pipeline_borrow(mlirPassManagerGetAsOpPassManager(manager));
  bool succeeded =
      run_pipeline(runner, pipeline, op, braid__manager_verifies(manager), is_verified);
  braid_pipeline_destroy(pipeline);
  return succeeded;
}

MlirLogicalResult braid_runner_run_manager(BraidRunner *runner, MlirPassManager manager,
                                           MlirOperation op) {
  return braid__result(braid__runner_run(runner, manager, op, &(bool){false}));
}

void braid_runner_cancel(BraidRunner *runner) {
  atomic_store_explicit(&runner->is_cancelled, true, memory_order_relaxed);
}

bool braid__run_hosted(MlirPass stand_in, MlirOperation op) {
  const Strand *strand = braid__strand();
  Launch launch = {
      .op = op, .stand_in = stand_in, .verifies = !strand || !strand->run || strand->run->verifies};
  if (strand && strand->runner)
    return launch_on(strand->runner, &launch);
  BraidScheduler *scheduler = braid_scheduler_create(&(BraidSchedulerOptions){.workers = 1});
  BraidRunner *runner = braid_runner_create(scheduler, NULL);
  bool succeeded = launch_on(runner, &launch);
  braid_runner_destroy(runner);
  braid_scheduler_destroy(scheduler);
  return succeeded;
}
