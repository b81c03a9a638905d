/* One plan on one op: each step in turn, then invalidation and verification. The checks and their
 * messages are MLIR's, since tests written for mlir-opt expect them. */
#include "exec/execute.h"

#include "instrument/scope.h"
#include "pass/pass.h"

/* How much of the op a step has left unverified. */
typedef enum Unverified { UNVERIFIED_NOTHING, UNVERIFIED_OP_ITSELF, UNVERIFIED_ALL } Unverified;

typedef struct Execution {
  const Frame *frame;
  const Step *step;
  union Instance instance;
  bool failed;
  Unverified unverified;
} Execution;

static void perform_stage(Execution *execution) {
  const Frame *frame = execution->frame;
  execution->failed = !braid__execute_stage(frame, execution->step);
  /* Each child was verified, and its analyses kept current, by its own plan. */
  execution->unverified = UNVERIFIED_OP_ITSELF;
  braid__results_keep_only(frame->analyses, NULL);
  braid__native_analyses_clear(frame->native);
}

static void perform_c_pass(Execution *execution) {
  const Frame *frame = execution->frame;
  BraidPass *pass = execution->instance.c_pass;
  braid__pass_run(pass, frame);
  execution->failed = atomic_load(&pass->failed);
  if (pass->preserves_all) {
    execution->unverified = UNVERIFIED_NOTHING;
    return;
  }
  if (pass->only_ran_pipelines && !atomic_load(&pass->skipped_a_level))
    execution->unverified = UNVERIFIED_OP_ITSELF;
  braid__analyses_keep_only(frame->analyses, &pass->preserved);
  braid__native_analyses_clear(frame->native);
}

static void perform_mlir_pass(Execution *execution) {
  NativeOutcome outcome =
      braid__execute_native(execution->frame, execution->step, execution->instance.pass);
  execution->failed = outcome.failed;
  if (outcome.preserved_all)
    execution->unverified = UNVERIFIED_NOTHING;
  else
    braid_analyses_invalidate(execution->frame->analyses);
}

static void perform(void *data) {
  Execution *execution = data;
  if (braid__step_is_stage(execution->step))
    perform_stage(execution);
  else if (execution->step->c_pass)
    perform_c_pass(execution);
  else
    perform_mlir_pass(execution);
}

/* Out of line, to keep its scope off the stack while pipelines nest. */
__attribute__((noinline)) static bool verify(const Frame *frame, bool recursive) {
  BraidScope scope;
  braid__scope_enter(&scope, frame->run->runner,
                     (ScopeInfo){.kind = BRAID_SCOPE_VERIFY, .op = frame->op});
  bool valid = braid__op_verify(frame->op, recursive);
  braid__scope_leave(&scope, !valid);
  return valid;
}

static bool check_step(const Frame *frame, const Step *step) {
  if (!braid__mlir_pass_accepts(step->pass, frame->op))
    braid_emit_op_error(frame->op, "trying to schedule pass '%.*s' on an unsupported operation",
                        BRAID_REF_ARGS(step->title));
  else if (step->threading == BRAID_THREADING_CALLER &&
           !pthread_equal(pthread_self(), frame->run->caller))
    braid_emit_op_error(frame->op, "reached pass '%.*s' off the thread that began the run",
                        BRAID_REF_ARGS(step->title));
  else
    return true;
  return false;
}

static bool execute_step(const Frame *frame, const Plan *plan, size_t index,
                         union Instance instance) {
  const Step *step = &plan->steps.items[index];
  BraidRunner *runner = frame->run->runner;
  if (braid__is_cancelled(runner) || !check_step(frame, step))
    return false;

  ScopeInfo info = {.kind = BRAID_SCOPE_STAGE, .position = (unsigned)index, .op = frame->op};
  if (!braid__step_is_stage(step)) {
    info.kind = BRAID_SCOPE_PASS;
    info.name = step->name;
    info.title = step->title;
    info.step = step;
    info.pass = step->c_pass ? instance.c_pass : NULL;
  }
  Strand *strand = braid__strand();
  const Activity *outer = strand->activity;
  Activity activity = {info.kind == BRAID_SCOPE_PASS ? "pass" : "a stage", info.name, frame->op};
  strand->activity = &activity;
  BraidScope scope;
  braid__scope_enter(&scope, runner, info);
  Execution execution = {frame, step, instance, false, UNVERIFIED_ALL};
  if (BRAID_UNLIKELY(frame->run->has_actions))
    braid__mlir_pass_act(step->pass, frame->op, perform, &execution);
  else
    perform(&execution);
  if (!execution.failed && execution.unverified && frame->run->verifies)
    execution.failed = !verify(frame, execution.unverified == UNVERIFIED_ALL);
  braid__scope_leave(&scope, execution.failed);
  strand->activity = outer;
  return !execution.failed;
}

static bool check_op(MlirOperation op) {
  if (BRAID_LIKELY(braid_op_is_isolated(op)))
    return true;
  braid_emit_op_error(op, "trying to schedule a pass on an %s",
                      braid_op_is_registered(op) ? "operation not marked as 'IsolatedFromAbove'"
                                                 : "unregistered operation");
  return false;
}

bool braid__execute(const Frame *frame, Plan *plan, const char *category) {
  if (plan->steps.count == 0)
    return true;
  if (!check_op(frame->op))
    return false;
  Strand *strand = braid__strand();
  bool shared_module = strand->shares_module;
  strand->shares_module &= !braid__op_is_module(frame->op);

  BraidScope scope;
  braid__scope_enter(
      &scope, frame->run->runner,
      (ScopeInfo){.kind = BRAID_SCOPE_PIPELINE, .category = category, .op = frame->op});
  Instances *instances = braid__instances_check_out(plan);
  bool succeeded = true;
  for (size_t i = 0; succeeded && i < plan->steps.count; i++)
    succeeded = execute_step(frame, plan, i, instances->of[i]);
  braid__instances_check_in(plan, instances);
  braid__native_analyses_clear(frame->native);
  braid__scope_leave(&scope, !succeeded);
  strand->shares_module = shared_module;
  return succeeded;
}

bool braid__execute_nested(const Frame *outer, BraidAnalyses *analyses, Plan *plan,
                           const char *category) {
  Frame frame = *outer;
  frame.op = braid_analyses_op(analyses);
  frame.analyses = analyses;
  frame.native = braid__native_analyses_create(frame.op, outer->native,
                                               outer->run->runner->num_instruments > 0);
  bool succeeded = braid__execute(&frame, plan, category);
  braid__native_analyses_destroy(frame.native);
  return succeeded;
}
