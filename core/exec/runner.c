#include "exec/runner.h"

#include "analysis/references.h"
#include "bridge/context.h"
#include "bridge/destructors.h"
#include "bridge/manager.h"
#include "bridge/passes.h"
#include "bridge/structs.h"
#include "exec/actions.h"
#include "exec/exclusion.h"
#include "exec/execute.h"
#include "exec/exploration.h"
#include "exec/tracing.h"
#include "facts/declared.h"
#include "facts/dialects.h"
#include "facts/names.h"
#include "plan/pipeline.h"
#include "pool/pool.h"

BraidRunner *braid_runner_create(BraidScheduler *scheduler, const BraidRunnerOptions *options) {
  if (!braid__manager_layout_holds())
    braid__fatal(
        "this MLIR lays out its pass managers differently from the one Braid was built for");
  braid__order_new_resources();
  BraidRunner *runner = BRAID_NEW(BraidRunner);
  runner->scheduler = scheduler;
  runner->options = BRAID_OR_ZERO(options);
  braid__names_expect(false, runner->options.split_passes, "the split passes");
  braid__names_expect(false, runner->options.serial_passes, "the serial passes");
  braid__names_expect(false, runner->options.parent_writers, "the parent-writing passes");
  runner->sink = braid__sink_create();
  runner->pool = braid__pool_create(runner, braid__exclusion_for_mlir_loop);
  if (braid_scheduler_trace(scheduler))
    braid__runner_trace(runner, braid_scheduler_trace(scheduler));
  runner->num_bystanders = runner->num_instruments;
  return runner;
}

BraidRunner *braid_runner_create_like(BraidScheduler *scheduler, const BraidRunner *model) {
  BraidRunner *runner = braid_runner_create(scheduler, &model->options);
  runner->splitting = model->splitting;
  runner->skips_verifier = model->skips_verifier;
  runner->verifies_everything = model->verifies_everything;
  runner->skips_turns = model->skips_turns;
  BRAID_EACH (kept, model->data)
    braid_runner_set_data(runner, kept->key, kept->value, NULL);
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
  braid__sink_destroy(runner->sink);
  free(runner);
}

void braid_runner_attach(BraidRunner *runner, MlirContext context) {
  braid__pool_attach(runner->pool, context);
  braid__meet_context(context);
  braid__context_print_in_turns(context);
}

bool braid__execute_root(Run *run, Plan *plan, MlirOperation op) {
  BraidAnalyses *analyses = braid__analyses_create(run->runner, NULL, op);
  bool succeeded = braid__execute(run, NULL, analyses, plan, false);
  braid__analyses_destroy(analyses);
  return succeeded;
}

typedef struct Start {
  Launch *launch;
  Run run;
  Plan *plan;
  bool succeeded;
} Start;

/* Notes in the trace which declaration the incremental verifier lacks. */
static void advise_on_verifier(const Launch *launch, const Plan *plan) {
  if (!launch->verifies || launch->runner->verifies_everything || plan->num_passes < 2 ||
      !braid__op_is_module(launch->op))
    return;
  MlirContext context = mlirOperationGetContext(launch->op);
  Text text = {0};
  braid__add_missing_declaration(&text, context, BRAID_DIALECT_VERIFIES_LOCALLY);
  if (text.length == 0)
    return;
  MlirStringRef declaration = braid__intern(context, text);
  braid_phase_annotate((BraidTraceArg){"declare", declaration.data, declaration.length, 0});
}

static void make_plan(void *data) {
  Start *start = data;
  const Launch *launch = start->launch;
  Plans *plans = &start->run.plans;
  start->plan = launch->pipeline ? braid__plan_root(plans, launch->pipeline, launch->op)
                                 : braid__plan_stand_in(plans, launch->stand_in,
                                                        (PlanRequest){.target = launch->op});
  if (start->plan && braid_scheduler_trace(launch->runner->scheduler))
    advise_on_verifier(launch, start->plan);
}

bool braid__run_check_threads(Run *run, bool checks) {
  bool was_checking = run->checks_threads;
  if (checks != was_checking)
    (checks ? braid__context_enter_threads : braid__context_exit_threads)(run->plans.site.context);
  run->checks_threads = checks;
  return was_checking;
}

static void plan_and_execute(void *data) {
  Start *start = data;
  Launch *launch = start->launch;
  braid_runner_phase(launch->runner, "plan", "Planner", make_plan, start);
  Plan *plan = start->plan;
  if (!plan)
    return;
  braid__run_check_threads(&start->run, launch->pipeline != NULL);
  start->succeeded =
      (launch->execute ? launch->execute : braid__execute_root)(&start->run, plan, launch->op);
  braid__run_check_threads(&start->run, false);
  if (launch->manager.ptr)
    braid__manager_report_statistics(launch->manager);
  /* Only a later pass on the root verifies what a pass adds outside its op. */
  launch->is_verified = plan->num_passes == 0 || start->run.root_is_verified ||
                        (launch->verifies && !atomic_load(&start->run.may_have_strayed));
  launch->is_verified &= !atomic_load(&start->run.has_unchecked_claim);
  if (!launch->pipeline)
    braid__plan_destroy(plan);
}

static void run_outermost(void *start) {
  braid__run_outermost(((Start *)start)->launch->runner, plan_and_execute, start);
}

/* MLIR's printer and reproducer write where Braid cannot put it in order, and its statistics are
 * those of the manager's own passes. */
static bool hooks_need_serial(const Launch *launch) {
  MlirPassManager manager = launch->manager;
  return manager.ptr &&
         (braid__manager_has_statistics(manager) || braid__manager_has_reproducer(manager) ||
          braid__manager_prints_ir(manager));
}

static void open_run(Run *run, const Launch *launch) {
  MlirContext context = mlirOperationGetContext(launch->op);
  *run = (Run){.runner = launch->runner,
               .info.verifies = launch->verifies,
               .caller = launch->caller,
               .owns_context = launch->owns_context,
               .awaits_turns = true};
  if (launch->pipeline)
    run->info.manager = launch->pipeline->manager;
  braid__plans_open(&run->plans, launch->runner, launch->op, launch->manager);
  if (run->plans.instrumentor)
    run->analysis_hooks = braid__analysis_hooks_create(run->plans.instrumentor);
  run->feeds_statistics = launch->manager.ptr && braid__manager_has_statistics(launch->manager);
  run->has_actions = braid__has_host_actions(context);
  run->info.is_serial = launch->runner->needs_serial || run->has_actions ||
                        !braid__context_is_multithreaded(context) || hooks_need_serial(launch);
  braid__references_forget();
}

/* A stand-in's run has no say over the context, which MLIR's own manager is using. */
void braid__run_update_threading(Run *run) {
  MlirContext context = run->plans.site.context;
  run->info.is_serial |= braid__context_has_mixed_struct(context);
  if (!run->info.is_serial || !run->info.manager.ptr || !braid__context_is_multithreaded(context))
    return;
  run->pauses_threads = true;
  bool was_checking = braid__run_check_threads(run, false);
  mlirContextEnableMultithreading(context, false);
  braid__run_check_threads(run, was_checking);
}

bool braid__launch(Launch *launch) {
  MlirContext context = mlirOperationGetContext(launch->op);
  /* A stand-in's run needs them only to keep analyses, and can do without. */
  if (!braid__definitions_are_in_effect(context) && launch->pipeline) {
    braid_emit(mlirOperationGetLocation(launch->op), MlirDiagnosticError,
               "libMLIR.so was loaded before libbraid.so, so Braid cannot give a serial run's "
               "result; put -lbraid before -lMLIR on the link line, or libbraid.so in LD_PRELOAD");
    return false;
  }
  Strand inherited = braid__strand_inherit(), *strand = &inherited;
  if (!mlirContextEqual(strand->context, context))
    braid__strand_leave_run(strand);
  Start start = {.launch = launch};
  Run *run = &start.run;
  open_run(run, launch);

  bool hooks_actions = launch->pipeline && !run->has_actions;
  bool is_outermost = launch->pipeline && !strand->run;
  if (is_outermost) {
    braid__meet_context(context);
    braid__context_print_in_turns(context);
  }
  braid__run_update_threading(run);
  if (hooks_actions)
    braid__action_hooks_retain(context);

  if (!strand->run)
    strand->awaits_turns = &run->awaits_turns;
  strand->runner = launch->runner;
  strand->run = run;
  strand->context = context;
  strand->computing = NULL;
  braid__strand_run(strand, is_outermost ? run_outermost : plan_and_execute, &start);

  if (hooks_actions)
    braid__action_hooks_release(context);
  if (run->pauses_threads)
    mlirContextEnableMultithreading(context, true);
  braid__plans_close(&run->plans);
  braid__instrumentor_destroy(run->analysis_hooks);
  return start.succeeded;
}

static bool run_pipeline(Launch *launch) {
  MlirStringRef anchor = braid__manager_anchor(launch->pipeline->manager),
                name = braid__op_name(launch->op);
  launch->caller = pthread_self();
  if (braid__ref_is(anchor, "any") || mlirStringRefEqual(anchor, name))
    return braid__launch(launch);
  braid_emit(mlirOperationGetLocation(launch->op), MlirDiagnosticError,
             "can't run '%.*s' pass manager on '%.*s' op", BRAID_REF_ARGS(anchor),
             BRAID_REF_ARGS(name));
  return false;
}

MlirLogicalResult braid_runner_run(BraidRunner *runner, BraidPipeline *pipeline, MlirOperation op) {
  return braid__result(
      run_pipeline(&(Launch){runner, op, pipeline, .verifies = !runner->skips_verifier}));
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

static bool run_manager(Launch *launch, MlirPassManager manager) {
  launch->pipeline = braid_pipeline_borrow(mlirPassManagerGetAsOpPassManager(manager));
  launch->manager = manager;
  if (braid__manager_has_reproducer(manager))
    launch->execute = braid__execute_with_reproducer;
  launch->verifies = braid__manager_verifies(manager);
  bool succeeded = run_pipeline(launch);
  braid_pipeline_destroy(launch->pipeline);
  return succeeded;
}

bool braid__runner_run(BraidRunner *runner, MlirPassManager manager, MlirOperation op,
                       bool *is_verified) {
  Launch launch = {runner, op, .owns_context = true};
  bool succeeded = run_manager(&launch, manager);
  *is_verified &= launch.is_verified;
  return succeeded;
}

MlirLogicalResult braid_runner_run_manager(BraidRunner *runner, MlirPassManager manager,
                                           MlirOperation op) {
  return braid__result(run_manager(&(Launch){runner, .op = op}, manager));
}
