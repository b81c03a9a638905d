/* The functions that programs built with release 0.1 call, with that release's structures.
 * support/sized.h has the convention. */
#include "braid/simulator.h"
#include "braid/trace.h"
#include "policies/registry.h"

static const size_t loop_size = BRAID_SIZE_THROUGH(BraidLoop, num_edges);

BraidScheduler *(braid_scheduler_create)(const BraidSchedulerOptions *options) {
  return braid_scheduler_create_sized(
      options, BRAID_SIZE_THROUGH(BraidSchedulerOptions, ignores_jobserver), POLICY_SIZE_0_1);
}

void(braid_loop_run)(BraidScheduler *scheduler, const BraidLoop *loop) {
  braid_loop_run_sized(scheduler, loop, loop_size);
}

bool(braid_policy_register)(const BraidPolicy *policy) {
  return braid_policy_register_sized(policy, POLICY_SIZE_0_1);
}

size_t(braid_graph_add_loop)(BraidGraph *graph, size_t task, const BraidLoop *loop) {
  return braid_graph_add_loop_sized(graph, task, loop, loop_size);
}

int(braid_simulate)(const BraidGraph *graph, const BraidSimulationOptions *options,
                    BraidPrediction *prediction) {
  return braid_simulate_sized(graph, options, prediction,
                              BRAID_SIZE_THROUGH(BraidSimulationOptions, order),
                              BRAID_SIZE_THROUGH(BraidPrediction, order), POLICY_SIZE_0_1);
}

BraidTrace *(braid_trace_open)(const BraidTraceOptions *options) {
  return braid_trace_open_sized(options, BRAID_SIZE_THROUGH(BraidTraceOptions, elapsed_ns));
}

void(braid_trace_span)(BraidTrace *trace, BraidTraceMark start, BraidTraceMark end,
                       const BraidTraceSpan *span) {
  braid_trace_span_sized(trace, start, end, span, BRAID_SIZE_THROUGH(BraidTraceSpan, num_args));
}
