/* MLIR's passes, and the dynamic pipelines that they start. Those run as plans too, so they are
 * scheduled, ordered and traced like any other. */
#include "analysis/manager.h"
#include "exec/claim.h"
#include "exec/execute.h"
#include "exec/transcript.h"
#include "pass/pass.h"
#include "plan/known_passes.h"

typedef struct Host {
  const Frame *frame;
  const Step *step;
  Strand origin;
  bool stopped;
} Host;

typedef struct Request {
  const Host *host;
  MlirOpPassManager manager;
  MlirOperation target;
  NativeAnalyses *native;
} Request;

/* If the pass built its pipeline in code, the planner knew nothing of it, and the stages around it
 * are already parallel. It is too late to put them in order, but not to keep them apart. */
static bool execute_apart(const Frame *frame, Plan *plan) {
  Strand *strand = braid__strand();
  if (!braid__plan_is_serial_on(plan, frame->op) || !strand->is_concurrent ||
      strand->holds_serial_lock)
    return braid__execute(frame, plan, "dynamic");
  Strand apart = *strand;
  apart.is_concurrent = apart.shares_module = false;
  apart.holds_serial_lock = apart.keeps_loops_inline = true;
  pthread_mutex_lock(&frame->run->serial_lock);
  braid__strand_set(&apart);
  bool succeeded = braid__execute(frame, plan, "dynamic");
  braid__strand_set(strand);
  pthread_mutex_unlock(&frame->run->serial_lock);
  return succeeded;
}

static bool serve(void *data) {
  const Request *request = data;
  const Frame *outer = request->host->frame;
  if (!request->native)
    return braid__refuse_outsider(request->target);
  if (!braid__check_depth(outer, request->target))
    return false;
  Plan *plan = braid__plan_native(outer->run, request->manager, request->target);
  if (!plan)
    return false;
  /* The pass changes ops without telling Braid, so nothing that is cached can be trusted. */
  Frame frame = {outer->run, request->target,
                 braid__analyses_create(outer->run->runner, NULL, request->target), request->native,
                 outer->depth + 1};
  bool succeeded = execute_apart(&frame, plan);
  braid__analyses_destroy(frame.analyses);
  braid__plan_destroy(plan);
  return succeeded;
}

static bool run_pipeline(MlirOpPassManager manager, MlirOperation target, NativeAnalyses *native,
                         void *data) {
  Host *host = data;
  bool *stopped = braid__known_to_stop_early(host->step->name) ? &host->stopped : NULL;
  return braid__strand_call_for(&host->origin, stopped, serve,
                                &(Request){host, manager, target, native});
}

NativeOutcome braid__execute_native(const Frame *frame, const Step *step, MlirPass instance) {
  Strand *strand = braid__strand();
  bool kept_inline = strand->keeps_loops_inline;
  strand->keeps_loops_inline |=
      step->threading != BRAID_THREADING_ANY ||
      (frame->run->runner->reads_failed_ir && braid__known_to_stop_early(step->name));
  Host host = {.frame = frame, .step = step, .origin = *strand};
  NativeOutcome outcome =
      braid__mlir_pass_run(instance, frame->op, frame->native, run_pipeline, &host);
  strand->keeps_loops_inline = kept_inline;
  return outcome;
}

MlirLogicalResult braid_pass_run_replaced(BraidPass *pass) {
  braid__pass_require_running(pass);
  MlirPass source = pass->prototype->source;
  if (braid__stand_in_def(source))
    braid__fatal("braid_pass_run_replaced is for a pass that replaces one of MLIR's");
  const Frame *frame = pass->frame;
  MlirPass instance = braid__mlir_pass_clone(source);
  Step step = {.pass = source, .name = braid__mlir_pass_name(source)};
  braid__native_analyses_clear(frame->native);
  bool succeeded = braid__mlir_pass_initialize(instance, frame->run->context) &&
                   !braid__execute_native(frame, &step, instance).failed;
  braid__mlir_pass_destroy(instance);
  braid_analyses_invalidate(frame->analyses);
  if (!succeeded)
    braid_pass_fail(pass);
  return braid__result(succeeded);
}
