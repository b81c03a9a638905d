/* The instrument that writes scopes to a trace. The scheduler records tasks and joins itself. */
#include "exec/runner.h"

#include "bridge/passes.h"
#include "bridge/stand_in.h"
#include "strand/scope.h"
#include "trace/events.h"

/* A shorter span of bookkeeping would cost more to write than it explains, so its time stays with
 * its parent. Passes, dynamic pipelines and custom scopes are always written. */
enum { FOLD_NS = 20000 };

static bool is_traced(const BraidScope *scope) {
  return scope->info.kind != BRAID_SCOPE_TASK && scope->info.kind != BRAID_SCOPE_WAIT;
}

/* However short they are, and even if the run is interrupted before they end. */
static bool is_always_written(const BraidScope *scope) {
  return scope->info.kind == BRAID_SCOPE_PASS || scope->info.kind == BRAID_SCOPE_CUSTOM;
}

static bool may_fold(const BraidScope *scope) {
  if (scope->info.kind == BRAID_SCOPE_PIPELINE)
    return strcmp(scope->info.category, "dynamic") != 0;
  return !is_always_written(scope);
}

static BraidTraceArg text_arg(const char *key, MlirStringRef text) {
  return (BraidTraceArg){.key = key, .text = text.data ? text.data : "", .length = text.length};
}

static void before(const BraidScope *scope, BraidScopeState *state, void *trace) {
  if (!is_traced(scope))
    return;
  BraidTraceMark start = braid_trace_mark(trace);
  state->numbers[0] = start.wall_ns;
  state->numbers[1] = start.cpu_ns;
  if (!is_always_written(scope))
    return;
  const ScopeInfo *info = &scope->info;
  SpanNames names = {info->category, info->name.data, .name_length = info->name.length};
  if (!mlirOperationIsNull(info->op)) {
    names.args[names.num_args++] = text_arg("op", braid__op_name(info->op));
    names.args[names.num_args++] = text_arg("symbol", braid_op_symbol(info->op));
  }
  braid__trace_begin_span(trace, start, &names);
}

static void after(const BraidScope *scope, BraidScopeState *state, void *trace) {
  if (!is_traced(scope))
    return;
  if (is_always_written(scope))
    braid__trace_end_span(trace);
  BraidTraceMark start = {state->numbers[0], state->numbers[1]}, end = braid_trace_mark(trace);
  if (end.wall_ns - start.wall_ns < FOLD_NS && may_fold(scope)) {
    braid_trace_fold(trace);
    return;
  }
  BraidTraceArg args[3 + MAX_FACTS];
  size_t count = 0;
  if (!mlirOperationIsNull(scope->info.op)) {
    args[count++] = text_arg("op", braid__op_name(scope->info.op));
    args[count++] = text_arg("symbol", braid_op_symbol(scope->info.op));
  }
  if (scope->failed)
    args[count++] = (BraidTraceArg){.key = "failed", .number = 1};
  for (unsigned i = 0; i < scope->num_facts; i++)
    args[count++] = scope->facts[i];
  braid_trace_span(trace, start, end,
                   &(BraidTraceSpan){scope->info.category, scope->info.name.data,
                                     scope->info.name.length, args, count});
}

void braid__runner_trace(BraidRunner *runner, BraidTrace *trace) {
  BraidInstrument instrument = braid_instrument_for_all_scopes(before, after, trace);
  braid_runner_instrument(runner, &instrument);
}

/* It gets a custom scope, since MLIR's instrumentation does not dump such a pass either. A stand-in
 * opens a scope of its own. */
void braid__trace_inner_pass(MlirPass pass, MlirOperation op, void (*run)(void *), void *data) {
  if (braid__adaptor_size(pass) > 0 || braid__stand_in_def(pass)) {
    run(data);
    return;
  }
  MlirStringRef name = braid__mlir_pass_name(pass), title = braid__mlir_pass_title(pass);
  BraidScope *scope = braid__scope_open(&(ScopeInfo){.kind = BRAID_SCOPE_CUSTOM,
                                                     .category = "pass",
                                                     .name = name.length ? name : title,
                                                     .title = title,
                                                     .op = op});
  run(data);
  if (scope)
    braid__scope_end(scope, braid__mlir_pass_has_failed(pass));
  free(scope);
}
