/* The instrument that writes scopes to a trace. The scheduler records tasks and joins itself.
 *
 * Ops are counted just outside a pass's span, by the task that runs the pass. It has the op to
 * itself then, as it does when it verifies it. The count after one pass serves the next. */
#include "exec/runner.h"

#include "bridge/context.h"
#include "bridge/passes.h"
#include "bridge/stand_in.h"
#include "strand/scope.h"
#include "trace/events.h"

/* A shorter span of bookkeeping would cost more to write than it explains, so its time stays with
 * its parent. Passes, dynamic pipelines and custom scopes are always written. */
enum { FOLD_NS = 20000 };

/* What a scope's state holds. A pipeline's OPS are those that its last step left, or 0 if that is
 * not known; a pass's are those that it found. */
enum { START_WALL, START_CPU, OPS };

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

static bool is_step(const BraidScope *scope, const BraidScopeState *state) {
  return state->enclosing && scope->enclosing->info.kind == BRAID_SCOPE_PIPELINE &&
         mlirOperationEqual(scope->enclosing->info.op, scope->info.op);
}

/* Where the last count of a pass's op is kept; null if the scope is not one to count for. */
static uint64_t *last_count(const BraidScope *scope, const BraidScopeState *state) {
  if (scope->info.tally)
    return &scope->info.tally->ops;
  return scope->info.kind == BRAID_SCOPE_PASS && is_step(scope, state)
             ? &state->enclosing->numbers[OPS]
             : NULL;
}

static BraidTraceArg ops_arg(const char *key, const BraidScope *scope, uint64_t ops) {
  const OpTally *tally = scope->info.tally;
  return (BraidTraceArg){.key = key, .number = (int64_t)ops - (tally && tally->is_later_shard)};
}

static void before(const BraidScope *scope, BraidScopeState *state, void *trace) {
  if (!is_traced(scope))
    return;
  const uint64_t *last = last_count(scope, state);
  if (last)
    state->numbers[OPS] = *last ? *last : braid__op_count(scope->info.op);
  else if (scope->info.kind == BRAID_SCOPE_STAGE && is_step(scope, state))
    state->enclosing->numbers[OPS] = 0;
  BraidTraceMark start = braid_trace_mark(trace);
  state->numbers[START_WALL] = start.wall_ns;
  state->numbers[START_CPU] = start.cpu_ns;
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
  BraidTraceMark start = {state->numbers[START_WALL], state->numbers[START_CPU]};
  BraidTraceMark end = braid_trace_mark(trace);
  if (end.wall_ns - start.wall_ns < FOLD_NS && may_fold(scope)) {
    braid_trace_fold(trace);
    return;
  }
  BraidTraceArg args[5 + MAX_FACTS];
  size_t count = 0;
  if (!mlirOperationIsNull(scope->info.op)) {
    args[count++] = text_arg("op", braid__op_name(scope->info.op));
    args[count++] = text_arg("symbol", braid_op_symbol(scope->info.op));
  }
  uint64_t *last = last_count(scope, state);
  if (last) {
    *last = braid__op_count(scope->info.op);
    args[count++] = ops_arg("ops_before", scope, state->numbers[OPS]);
    args[count++] = ops_arg("ops_after", scope, *last);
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
  OpTally tally = {0};
  BraidScope *scope = braid__scope_open(&(ScopeInfo){.kind = BRAID_SCOPE_CUSTOM,
                                                     .category = "pass",
                                                     .name = name.length ? name : title,
                                                     .title = title,
                                                     .op = op,
                                                     .tally = &tally});
  run(data);
  if (scope)
    braid__scope_end(scope, braid__mlir_pass_has_failed(pass));
  free(scope);
}
