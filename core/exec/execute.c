/* One plan on one op: each step in turn, then invalidation and verification. The checks, their
 * messages and the calls of instrumentation are MLIR's, since tests written for mlir-opt expect
 * them. */
#include "exec/execute.h"

#include "bridge/context.h"
#include "bridge/passes.h"
#include "bridge/stand_in.h"
#include "bridge/statistics.h"
#include "exec/claim.h"
#include "exec/exclusion.h"
#include "exec/giants.h"
#include "exec/tracing.h"
#include "split/split.h"

#include <assert.h>

/* How much of the op a step has left unverified. */
typedef enum Unverified { UNVERIFIED_NOTHING, UNVERIFIED_OP_ITSELF, UNVERIFIED_ALL } Unverified;

typedef struct Execution {
  PassCall call;
  const Step *step;
  size_t length; /* how many steps it takes on, from that one */
  Split *split;  /* null unless the pass is split */
  BraidScope *scope;
} Execution;

/* A C++ pass counts on from its last run, and in itself, though it may be a clone. */
static void run_cpp_pass(const PassCall *call) {
  BraidPass *pass = call->pass;
  MlirPass mlir = pass->view.mlir, original = pass->prototype->view.mlir;
  for (size_t i = 0; i < pass->view.num_statistics; i++)
    pass->counts[i] = -braid__mlir_pass_count(mlir, i);
  braid__mlir_pass_run(mlir);
  for (size_t i = 0; i < pass->view.num_statistics; i++) {
    pass->counts[i] += braid__mlir_pass_count(mlir, i);
    if (call->frame->run->feeds_statistics && mlir.ptr != original.ptr)
      braid__mlir_pass_add_count(original, i, pass->counts[i]);
  }
}

static void call_pass(PassCall *call) {
  BraidPass *pass = call->pass;
  Strand *strand = braid__strand();
  if (BRAID_UNLIKELY(pass->view.threading != BRAID_THREADING_ANY) &&
      braid__may_stray(pass->prototype, call->frame->op))
    atomic_store(&call->frame->run->may_have_strayed, true);
  Exclusion outer = strand->exclusion;
  const BraidPass *outer_pass = strand->pass;
  unsigned outer_reads = strand->pool_size_reads;
  strand->exclusion = braid__exclusion_for_pass(outer, pass, call->frame->op);
  strand->pass = pass;
  strand->pool_size_reads = 0;
  call->origin = *strand;
  if (pass->def) {
    pass->def->run(pass, call->frame->op, pass->data);
  } else {
    run_cpp_pass(call);
    pass->preserves_all |= braid__mlir_pass_preserves_all(pass->view.mlir);
  }
  if (((pass->preserves_all || pass->only_ran_pipelines) && !pass->prototype->facts.is_trusted) ||
      (pass->only_ran_pipelines && braid__pass_has_ties()))
    braid__doubt_validity(call->frame->run);
  strand->exclusion = outer;
  strand->pass = outer_pass;
  strand->pool_size_reads = outer_reads;
  assert(atomic_load(&call->claims) == 0); /* no pipeline outlives its pass */
  if (BRAID_UNLIKELY(atomic_load_explicit(&call->held, memory_order_relaxed)))
    braid__commit_held_output(call);
}

static void forget_counts(const Frame *frame) { frame->tally->ops = frame->verifier->num_ops = 0; }

/* Fused passes that are given up have done nothing, and are planned again. */
static void run_split(Execution *execution) {
  if (braid__split_run(execution->split))
    return;
  execution->split = NULL;
  forget_counts(execution->call.frame); /* children may have moved */
  if (execution->length == 1) {
    call_pass(&execution->call);
    return;
  }
  execution->length = 0;
  execution->call.pass->preserves_all = true;
}

static void perform(void *data) {
  Execution *execution = data;
  if (BRAID_UNLIKELY(execution->split))
    run_split(execution);
  else if (!braid__step_is_stage(execution->step))
    call_pass(&execution->call);
  else if (execution->length > 1
               ? !braid__execute_overlapping(&execution->call, execution->step, execution->length)
               : !braid__execute_stage(&execution->call, execution->step, execution->scope))
    braid_pass_fail(execution->call.pass);
}

static void drop_unpreserved(const BraidPass *pass, bool in_cpp_too) {
  if (pass->preserves_all)
    return;
  braid__analyses_keep_only(pass->analyses, &pass->preserved);
  if (in_cpp_too)
    braid__cpp_analyses_invalidate(pass->analyses->cpp,
                                   pass->def ? (MlirPass){NULL} : pass->view.mlir);
}

/* Drops the analyses that the step did not keep. */
static Unverified invalidate(const Execution *execution) {
  const BraidPass *pass = execution->call.pass;
  BraidAnalyses *analyses = pass->analyses;
  if (braid__step_is_stage(execution->step)) {
    /* Each child was verified, and its analyses kept current, by its own plan. */
    braid__results_keep_only(analyses, NULL);
    braid__cpp_analyses_invalidate(analyses->cpp, (MlirPass){NULL});
    return UNVERIFIED_OP_ITSELF;
  }
  drop_unpreserved(pass, !execution->split);
  if (pass->preserves_all)
    return UNVERIFIED_NOTHING;
  return pass->only_ran_pipelines && !atomic_load(&execution->call.skipped_a_level)
             ? UNVERIFIED_OP_ITSELF
             : UNVERIFIED_ALL;
}

static inline void enter_unless_brief(BraidScope *scope, const Frame *frame, ScopeInfo info) {
  scope->runner = NULL;
  if (!frame->is_brief)
    braid__scope_enter(scope, frame->run->runner, info);
}

/* Out of line, to keep its scope off the stack while pipelines nest. */
__attribute__((noinline)) static bool verify(const Frame *frame, bool recursive) {
  BraidScope scope;
  enter_unless_brief(&scope, frame, (ScopeInfo){.kind = BRAID_SCOPE_VERIFY, .op = frame->op});
  bool valid = braid__verifier_check(frame->verifier, recursive, scope.runner ? &scope : NULL);
  frame->tally->ops = frame->verifier->num_ops;
  if (recursive && frame == frame->run->root) {
    frame->run->root_is_verified = valid;
    atomic_store_explicit(&frame->run->has_unchecked_claim, false, memory_order_relaxed);
  }
  braid__scope_leave(&scope, !valid);
  return valid;
}

/* Instrumentation can fail a pass from either of its hooks. */
static bool run_and_verify(Execution *execution) {
  PassCall *call = &execution->call;
  const Frame *frame = call->frame;
  const Run *run = frame->run;
  MlirPass mlir = call->pass->view.mlir;
  Instrumentor *hooks = execution->step->is_split ? NULL : run->plans.instrumentor;
  bool has_state = hooks || (!call->pass->def && !braid__step_is_stage(execution->step));
  if (has_state)
    braid__mlir_pass_prepare(mlir, frame->op, frame->analyses->cpp, &call->handler);
  if (BRAID_UNLIKELY(run->plans.instrumentor))
    call->as_parent = braid__pipeline_parent(mlir);
  if (BRAID_UNLIKELY(hooks))
    braid__instrumentor_before_pass(hooks, mlir, frame->op);

  bool failed = hooks && braid__mlir_pass_has_failed(mlir);
  if (!failed && BRAID_UNLIKELY(run->has_actions))
    braid__mlir_pass_act(mlir, frame->op, perform, execution);
  else if (!failed)
    perform(execution);
  failed = atomic_load(&call->pass->failed) || (has_state && braid__mlir_pass_has_failed(mlir));

  Unverified unverified = invalidate(execution);
  if (unverified || !call->pass->prototype->facts.is_trusted)
    forget_counts(frame);
  if (!failed && unverified && run->info.verifies)
    failed = !verify(frame, unverified == UNVERIFIED_ALL);
  if (BRAID_LIKELY(!hooks))
    return !failed;
  braid__instrumentor_after_pass(hooks, mlir, frame->op, failed);
  return !failed && !braid__mlir_pass_has_failed(mlir);
}

static bool admit_step(const Frame *frame, const BraidPass *pass) {
  if (braid__is_cancelled(frame->run->runner))
    return false;
  if (braid__mlir_pass_accepts(pass->view.mlir, frame->op))
    return braid__admit_thread(frame->run, pass, frame->op);
  braid__emit_unsupported(frame->op, pass->title);
  return false;
}

/* Fused passes count as one stage. `decision` is null unless this is a pass on a module. */
static bool execute_in_scope(Execution *execution, size_t index, const Split *decision) {
  const Frame *frame = execution->call.frame;
  BraidPass *pass = execution->call.pass;
  bool is_stage = braid__step_is_stage(execution->step) || execution->length > 1;
  ScopeInfo info = is_stage ? (ScopeInfo){BRAID_SCOPE_STAGE, .op = frame->op}
                            : braid__scope_of_pass(pass, frame->op);
  info.position = (unsigned)index;
  info.tally = frame->tally;
  Strand *strand = braid__strand();
  const Activity *outer = strand->activity;
  Activity activity = {is_stage ? "a stage" : "pass", info.name, frame->op};
  strand->activity = &activity;
  atomic_store_explicit(&frame->analyses->has_changed_inside, false, memory_order_relaxed);
  braid__pass_begin(pass, &execution->call, frame->analyses);
  BraidScope scope;
  braid__scope_enter(&scope, frame->run->runner, info);
  execution->scope = &scope;
  bool succeeded = run_and_verify(execution);
  if (decision)
    braid__split_note(decision, &scope);
  braid__scope_leave(&scope, !succeeded);
  braid__pass_end(pass);
  strand->activity = outer;
  return succeeded;
}

static const AnalysisHooks analysis_hooks = {braid__scope_begin_analysis,
                                             braid__scope_end_analysis};

Instrumentor *braid__analysis_hooks_create(Instrumentor *inner) {
  return braid__instrumentor_create(&analysis_hooks, inner);
}

/* An instrumentor takes a lock around each hook, so each thread has its own where it can. */
static Instrumentor *instrumentor_for_analyses(const Run *run) {
  if (run->analysis_hooks || run->runner->num_instruments == 0)
    return run->analysis_hooks;
  return braid__instrumentor_of_thread(&analysis_hooks);
}

static const char *run_on_shard(const void *data, BraidPass *pass, MlirOperation op,
                                unsigned *left) {
  const Frame *home = data;
  Run *run = home->run;
  Verifier unused = {.op = op};
  Frame frame = {run,
                 braid__analyses_create(run->runner, NULL, op),
                 op,
                 home->depth,
                 true,
                 &unused,
                 .is_in_shard = true};
  braid__cpp_analyses_open(frame.analyses, instrumentor_for_analyses(run));
  PassCall call = {{braid__handle_run_pipeline}, pass, .frame = &frame};
  Strand *strand = braid__strand();
  strand->exclusion = braid__exclusion_for_parallel_work(strand->exclusion);
  const Activity *outer = strand->activity;
  Activity activity = {"pass", pass->name, home->op};
  strand->activity = &activity;
  braid__pass_begin(pass, &call, frame.analyses);
  if (!pass->def)
    braid__mlir_pass_prepare(pass->view.mlir, op, frame.analyses->cpp, &call.handler);
  call_pass(&call);
  braid__pass_end(pass);
  strand->activity = outer;
  drop_unpreserved(pass, true);
  bool has_results = atomic_load_explicit(&frame.analyses->results, memory_order_relaxed) ||
                     atomic_load_explicit(&frame.analyses->children.root, memory_order_relaxed);
  *left = braid__cpp_analyses_kinds(frame.analyses->cpp) | (has_results ? KIND_OTHER : 0);
  braid__cpp_analyses_close(frame.analyses);
  braid__analyses_destroy(frame.analyses);
  if (atomic_load(&call.was_refused))
    return "an instrument is watching the pipelines that it runs";
  bool failed =
      atomic_load(&pass->failed) || (!pass->def && braid__mlir_pass_has_failed(pass->view.mlir));
  return failed ? "it fails in a shard" : NULL;
}

static uint64_t count_child(const void *frame, MlirOperation child) {
  return braid__verifier_count_child(((const Frame *)frame)->verifier, child);
}

/* Out of line, to keep the site off the stack while pipelines nest. */
__attribute__((noinline)) static Split *
plan_split(const Frame *frame, Plan *plan, Instances *instances, size_t index, Rollback *rollback) {
  const Run *run = frame->run;
  SplitSite site = {.runner = run->runner,
                    .run = &run->info,
                    .plan = plan,
                    .analyses = frame->analyses,
                    .module = frame->op,
                    .obstacle = braid__obstacle_to_splitting(frame),
                    .may_fuse = braid__may_fuse_steps(frame),
                    .is_alone = run->owns_context &&
                                braid__strand()->exclusion.concurrency == CONCURRENCY_NONE,
                    .run_pass = run_on_shard,
                    .count_child = count_child,
                    .data = frame};
  return braid__split_plan(site, instances, index, rollback);
}

/* Runs the step at `*index`, and any that go with it, and moves the index past them. */
static bool execute_step(const Frame *frame, Plan *plan, Instances *instances, size_t *index,
                         Rollback *rollback) {
  BraidPass *pass = instances->of[*index];
  if (!admit_step(frame, pass))
    return false;
  if (frame == frame->run->root)
    braid__run_update_threading(frame->run);
  Execution execution = {{{braid__handle_run_pipeline}, pass, .frame = frame},
                         &plan->steps.items[*index],
                         .length = 1};
  if (frame == frame->run->root && frame->is_module &&
      braid_scheduler_trace(frame->run->runner->scheduler))
    braid__look_for_giant(frame, execution.step);
  Split *decision = NULL;
  if (braid__step_is_stage(execution.step))
    execution.length = braid__overlapping_stages(frame, plan, *index);
  else if (BRAID_UNLIKELY(frame->is_module) && !frame->is_in_shard)
    decision = plan_split(frame, plan, instances, *index, rollback);
  if (decision && braid__split_length(decision) > 0) {
    execution.split = decision;
    execution.length = braid__split_length(decision);
  }
  frame->verifier->is_last_step = *index + execution.length == plan->steps.count;
  if (frame == frame->run->root && !braid__step_keeps_to_its_ops(execution.step))
    frame->run->root_is_verified = false;
  bool succeeded = execute_in_scope(&execution, *index, decision);
  if (decision)
    braid__split_destroy(decision);
  *index += execution.length;
  return succeeded;
}

static bool execute_steps(const Frame *frame, Plan *plan, ScopeInfo info) {
  if (BRAID_UNLIKELY(!braid_op_is_isolated(frame->op))) {
    braid_emit_op_error(frame->op, "%s",
                        braid_op_is_registered(frame->op) ? BRAID_MLIR_NOT_ISOLATED
                                                          : BRAID_MLIR_UNREGISTERED);
    return false;
  }
  Strand *strand = braid__strand();
  Exclusion outer = strand->exclusion;
  strand->exclusion = braid__exclusion_for_plan(outer, frame->op);
  BraidScope scope;
  enter_unless_brief(&scope, frame, info);
  Instances *instances = braid__instances_check_out(plan);
  bool succeeded = true;
  Rollback rollback = {0};
  for (size_t i = 0; succeeded && i < plan->steps.count;)
    succeeded = execute_step(frame, plan, instances, &i, &rollback);
  if (BRAID_UNLIKELY(frame->run->runner->discards_instances))
    braid__instances_discard(plan, instances);
  else
    braid__instances_check_in(plan, instances);
  braid__scope_leave(&scope, !succeeded);
  strand->exclusion = outer;
  return succeeded;
}

/* What the verifier of a sibling can read, unless it is non-local: all but the bodies of functions.
 */
static Digest outline_of(MlirOperation op) {
  if (!braid_op_is_symbol_table(op))
    return braid__digest(op, braid__op_is_function(op) ? 0 : DIGEST_NESTED, NULL);
  Digest digest = braid__digest(op, 0, NULL);
  BRAID_EACH_CHILD (child, op)
    digest = braid__digest_add(digest, outline_of(child));
  return digest;
}

bool braid__execute(Run *run, const PassCall *caller, BraidAnalyses *analyses, Plan *plan,
                    bool is_dynamic) {
  assert(braid__strand()->run == run);
  MlirOperation op = braid_analyses_op(analyses);
  Verifier verifier;
  braid__verifier_open(&verifier, op, caller ? caller->frame->verifier : NULL, plan->threading);
  Frame frame = {run,
                 analyses,
                 op,
                 caller ? caller->frame->depth + is_dynamic : 0,
                 braid__op_is_module(op),
                 &verifier,
                 .tally = &(OpTally){.ops = verifier.num_ops},
                 .is_in_shard = caller && caller->frame->is_in_shard};
  frame.is_brief = BRAID_UNLIKELY(run->runner->num_instruments) && caller && !is_dynamic &&
                   !frame.is_module && !run->analysis_hooks &&
                   braid__trace_is_brief(run->runner, op, frame.tally);
  if (!caller)
    run->root = &frame;
  bool is_callers_op = analyses->cpp != NULL;
  if (!is_callers_op)
    braid__cpp_analyses_open(analyses, frame.is_brief ? NULL : instrumentor_for_analyses(run));
  /* A C pass cannot tell MLIR what it has changed so far. */
  if (caller && is_dynamic && caller->pass->def)
    braid__cpp_analyses_invalidate(analyses->cpp, (MlirPass){NULL});

  Digest outline = caller ? outline_of(op) : 0;
  Instrumentor *hooks = caller ? run->plans.instrumentor : NULL;
  if (BRAID_UNLIKELY(hooks))
    braid__instrumentor_before_pipeline(hooks, plan->anchor, caller->as_parent);
  bool succeeded =
      plan->steps.count == 0 || execute_steps(&frame, plan,
                                              (ScopeInfo){.kind = BRAID_SCOPE_PIPELINE,
                                                          .category = is_dynamic ? "dynamic" : NULL,
                                                          .op = frame.op,
                                                          .run = caller ? NULL : &run->info});
  if (BRAID_UNLIKELY(hooks) && succeeded)
    braid__instrumentor_after_pipeline(hooks, plan->anchor, caller->as_parent);

  if (caller && outline_of(op) != outline)
    braid__doubt_validity(run);
  if (is_callers_op)
    braid__cpp_analyses_clear(analyses->cpp);
  else
    braid__cpp_analyses_close(analyses);
  braid__verifier_close(&verifier);
  return succeeded;
}

BraidPass *braid_pass_of(MlirPass pass) {
  PipelineHandler *handler = braid__mlir_pass_handler(pass);
  return handler ? ((PassCall *)handler)->pass : NULL;
}

MlirLogicalResult braid_pass_run_replaced(BraidPass *pass) {
  braid__pass_require_running(pass);
  MlirPass replaced = pass->view.mlir;
  if (!pass->def || braid__stand_in_def(replaced))
    braid__fatal("braid_pass_run_replaced is for a pass that replaces one of MLIR's");
  const Frame *frame = pass->call->frame;
  MlirPass instance = braid__mlir_pass_clone(replaced, replaced);
  braid__cpp_analyses_invalidate(frame->analyses->cpp, (MlirPass){NULL});
  braid_analyses_invalidate(frame->analyses);
  bool succeeded = braid__mlir_pass_initialize(instance, pass->site->context);
  if (succeeded) {
    braid__mlir_pass_prepare(instance, frame->op, frame->analyses->cpp, &pass->call->handler);
    braid__mlir_pass_run(instance);
    succeeded = !braid__mlir_pass_has_failed(instance);
    braid__cpp_analyses_invalidate(frame->analyses->cpp, instance);
  }
  braid__mlir_pass_destroy(instance);
  braid_analyses_invalidate(frame->analyses);
  if (!succeeded)
    braid_pass_fail(pass);
  return braid__result(succeeded);
}
