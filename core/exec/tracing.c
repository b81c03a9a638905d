/* The instrument that writes scopes to a trace. The scheduler records tasks and joins itself.
 *
 * The count of ops after one pass serves the next. Mostly the verifier has made it, or a trusted
 * pass has changed nothing. Otherwise they are counted just outside the pass's span, by the task
 * that runs the pass, which has the op to itself then. */
#include "exec/tracing.h"

#include "bridge/context.h"
#include "bridge/execution.h"
#include "bridge/passes.h"
#include "bridge/stand_in.h"
#include "trace/events.h"

/* A shorter span of bookkeeping would cost more to write than it explains, so its time stays with
 * its parent. A function's pipeline explains least, as its passes are there and name it. Passes,
 * dynamic pipelines and custom scopes are always written. */
enum { FOLD_NS = 20000, FUNCTION_FOLD_NS = 50000 };

/* Nearly all such spans on an op this small are folded, and timing them costs as much as its
 * passes. So a thread times them on only so many ops. */
enum { TINY_OPS = 8, TINY_OPS_TIMED = 1000 };

/* What a scope's state holds. */
enum { START_WALL, START_CPU, OPS_BEFORE };

static bool is_traced(const BraidScope *scope) {
  return scope->info.kind != BRAID_SCOPE_TASK && scope->info.kind != BRAID_SCOPE_WAIT;
}

/* However short they are, and even if the run is interrupted before they end. */
static bool is_always_written(const BraidScope *scope) {
  return scope->info.kind == BRAID_SCOPE_PASS || scope->info.kind == BRAID_SCOPE_CUSTOM;
}

static bool folds(const BraidScope *scope, uint64_t ns) {
  if (scope->info.kind != BRAID_SCOPE_PIPELINE)
    return ns < FOLD_NS && !is_always_written(scope);
  return (ns < FOLD_NS || (ns < FUNCTION_FOLD_NS && !braid__op_is_module(scope->info.op))) &&
         strcmp(scope->info.category, "dynamic") != 0;
}

static BraidTraceArg text_arg(const char *key, MlirStringRef text) {
  return (BraidTraceArg){.key = key, .text = text.data ? text.data : "", .length = text.length};
}

/* Null unless the scope is a pass's. */
static OpTally *tally_of(const BraidScope *scope) {
  return scope->info.kind == BRAID_SCOPE_STAGE ? NULL : scope->info.tally;
}

static void look_at(MlirOperation op, OpTally *tally) {
  if (!tally->ops)
    tally->ops = braid__op_count(op);
  tally->symbol = braid_op_symbol(op);
  if (!tally->name.data)
    tally->name = braid__op_name(op);
}

bool braid__trace_is_brief(const BraidRunner *runner, MlirOperation op, OpTally *tally) {
  BraidTrace *trace = braid_scheduler_trace(runner->scheduler);
  if (!trace || runner->num_instruments > 1)
    return false;
  look_at(op, tally);
  return tally->ops <= TINY_OPS && braid__trace_count_tiny_op(trace) > TINY_OPS_TIMED;
}

/* Returns how many arguments it wrote. */
static inline size_t name_op(const BraidScope *scope, BraidTraceArg args[2]) {
  const OpTally *tally = tally_of(scope);
  if (mlirOperationIsNull(scope->info.op))
    return 0;
  args[0] = text_arg("op", tally ? tally->name : braid__op_name(scope->info.op));
  args[1] = text_arg("symbol", tally ? tally->symbol : braid_op_symbol(scope->info.op));
  return 2;
}

static BraidTraceArg ops_arg(const char *key, uint64_t ops) {
  return (BraidTraceArg){.key = key, .number = (int64_t)ops};
}

static void before(const BraidScope *scope, BraidScopeState *state, void *trace) {
  if (!is_traced(scope))
    return;
  const ScopeInfo *info = &scope->info;
  OpTally *tally = tally_of(scope);
  if (tally) {
    if (!tally->ops || !tally->name.data)
      look_at(info->op, tally);
    state->numbers[OPS_BEFORE] = tally->ops - tally->uncounted;
  } else if (info->tally) {
    info->tally->name.data = NULL; /* a stage may rename the op unseen */
  }
  BraidTraceMark start = braid__trace_quick_mark(trace);
  state->numbers[START_WALL] = start.wall_ns;
  state->numbers[START_CPU] = start.cpu_ns;
  if (!is_always_written(scope))
    return;
  SpanNames names = {info->category, info->name.data, .name_length = info->name.length};
  names.num_args = name_op(scope, names.args);
  braid__trace_begin_span(trace, start, &names);
}

static void write_span(const BraidScope *scope, const BraidScopeState *state, BraidTrace *trace,
                       BraidTraceMark end) {
  OpTally *tally = tally_of(scope);
  if (tally)
    look_at(scope->info.op, tally);
  BraidTraceArg args[5 + MAX_FACTS];
  size_t count = name_op(scope, args);
  if (tally) {
    args[count++] = ops_arg("ops_before", state->numbers[OPS_BEFORE]);
    args[count++] = ops_arg("ops_after", tally->ops - tally->uncounted);
  }
  if (scope->failed)
    args[count++] = (BraidTraceArg){.key = "failed", .number = 1};
  for (unsigned i = 0; i < scope->num_facts; i++)
    args[count++] = scope->facts[i];
  if (is_always_written(scope))
    braid__trace_end_span(trace);
  braid_trace_span(trace, (BraidTraceMark){state->numbers[START_WALL], state->numbers[START_CPU]},
                   end,
                   &(BraidTraceSpan){scope->info.category, scope->info.name.data,
                                     scope->info.name.length, args, count});
}

static void after(const BraidScope *scope, BraidScopeState *state, void *trace) {
  if (!is_traced(scope))
    return;
  BraidTraceMark end = braid__trace_quick_mark(trace);
  if (folds(scope, end.wall_ns - state->numbers[START_WALL]))
    braid_trace_fold(trace);
  else
    write_span(scope, state, trace, end);
}

void braid__runner_trace(BraidRunner *runner, BraidTrace *trace) {
  BraidInstrument instrument = braid_instrument_for_all_scopes(before, after, trace);
  braid_runner_instrument(runner, &instrument);
}

/* It gets a custom scope, since MLIR's instrumentation does not dump such a pass either. A stand-in
 * opens a scope of its own. */
void braid__trace_inner_pass(MlirPass pass, MlirOperation op, void (*run)(void *), void *data) {
  const Strand *strand = braid__strand();
  if (!strand || !strand->run || !braid_scheduler_trace(strand->runner->scheduler) ||
      braid__adaptor_size(pass) > 0 || braid__stand_in_def(pass)) {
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
  tally.ops = 0;
  if (scope)
    braid__scope_end(scope, braid__mlir_pass_has_failed(pass));
  free(scope);
}
