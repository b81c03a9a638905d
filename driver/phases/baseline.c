#include "phases/baseline.h"

#include "braid/trace.h"
#include "bridge/context.h"
#include "runner/runner.h"

static bool run_on_threads(BraidRunner *runner, MlirPassManager manager, MlirOperation op) {
  MlirContext context = mlirOperationGetContext(op);
  if (!braid__context_is_multithreaded(context))
    return mlirLogicalResultIsSuccess(mlirPassManagerRunOnOp(manager, op));
  /* MLIR takes a new pool only while multithreading is off, and then turns it on. */
  mlirContextEnableMultithreading(context, false);
  unsigned workers = braid_scheduler_workers(runner->scheduler);
  MlirLlvmThreadPool pool = braid__llvm_pool_create(workers);
  if (workers > 1)
    mlirContextSetThreadPool(context, pool);
  bool succeeded = mlirLogicalResultIsSuccess(mlirPassManagerRunOnOp(manager, op));
  braid_runner_attach(runner, context);
  mlirLlvmThreadPoolDestroy(pool);
  return succeeded;
}

/* It is not one of the runner's phases, in which Braid's own passes would find the runner. */
bool braid__run_baseline(BraidRunner *runner, MlirPassManager manager, MlirOperation op) {
  BraidTrace *trace = braid_scheduler_trace(runner->scheduler);
  BraidTraceMark start = trace ? braid_trace_mark(trace) : (BraidTraceMark){0};
  bool succeeded = run_on_threads(runner, manager, op);
  const char *name = "MLIR's pass manager";
  if (trace)
    braid_trace_span(trace, start, braid_trace_mark(trace),
                     &(BraidTraceSpan){"phase", name, strlen(name), NULL, 0});
  return succeeded;
}
