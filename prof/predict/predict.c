#include "predict/predict.h"

#include "format.h"
#include "model/critical_path.h"
#include "simulator/graph.h"
#include "support/text.h"

#include <inttypes.h>
#include <string.h>

typedef struct Builder {
  const Profile *profile;
  BraidGraph *graph;
  const Change *changes;
  size_t num_changes;
  bool uses_measured_costs, has_marks, keeps_tasks;
} Builder;

/* How the changes bear on a span. */
typedef struct Effect {
  double scale;
  uint64_t applied;  /* a bit for each change, so that none applies twice to nested spans */
  const Span *split; /* the span itself, if its own work is spread over a module's children */
  const Span *cut;   /* the span of this task, if any, that says how its shards were cut */
} Effect;

bool change_selects(const Profile *profile, const Change *change, const Span *span) {
  switch (change->kind) {
  case FASTER_PASS:
    return span->pass == change->name;
  case FASTER_FUNCTION:
    return span->function == change->name || span->symbol == change->name;
  case AUTO_SPLIT:
    return span->children > 1 && strcmp(profile_text(profile, span->split_by), "auto-split") == 0;
  case DECLARE:
    return span->children > 1 && span->declare && (!change->name || span->declare == change->name);
  case FASTER_VERIFY_EACH:
    return span->kind == SPAN_VERIFY;
  case NO_VERIFY_EACH:
    return span->kind == SPAN_VERIFY ||
           (span->kind == SPAN_PHASE && strcmp(profile_text(profile, span->name), "verify") == 0);
  default:
    return false;
  }
}

/* The printer verifies what no pass has, which is taken to cost as much as verifying the input. */
static double scale_unverified(const Span *span) { return span->kind == SPAN_VERIFY ? 0 : 2; }

static Effect effect_on(const Builder *builder, const Span *span, Effect effect) {
  effect.split = NULL;
  effect.cut = span->sizes ? span : span->kind == SPAN_TASK ? NULL : effect.cut;
  for (size_t i = 0; i < builder->num_changes; i++) {
    const Change *change = &builder->changes[i];
    if (!change_selects(builder->profile, change, span) || (effect.applied >> i & 1))
      continue;
    if (change->kind == AUTO_SPLIT || change->kind == DECLARE) {
      effect.split = span;
      continue;
    }
    effect.scale *= change->kind == NO_VERIFY_EACH ? scale_unverified(span) : 1 / change->speedup;
    effect.applied |= UINT64_C(1) << i;
  }
  return effect;
}

static uint64_t scaled(uint64_t ns, double scale) { return (uint64_t)((double)ns * scale + 0.5); }

static uint64_t changed_work(const Builder *builder, const Span *span, Effect effect) {
  uint64_t ns = scaled(span->self_ns, effect.scale);
  EACH_CHILD (child, span)
    ns += changed_work(builder, child, effect_on(builder, child, effect));
  return ns;
}

/* A traced cost includes the longest chain of successors, which the simulator adds again. */
static uint64_t *costs_of(const Builder *builder, const Loop *loop) {
  Span **tasks = loop->tasks.items;
  uint64_t *costs = BRAID_NEW_ARRAY(uint64_t, loop->tasks.count);
  for (size_t i = 0; i < loop->tasks.count; i++)
    costs[i] = builder->uses_measured_costs ? tasks[i]->work_ns : tasks[i]->cost;
  if (builder->uses_measured_costs)
    return costs;
  BRAID_EACH (edge, loop->edges) {
    uint64_t cost = tasks[edge->before]->cost, chain = tasks[edge->after]->cost;
    costs[edge->before] = BRAID_MIN(costs[edge->before], cost - BRAID_MIN(cost, chain));
  }
  return costs;
}

static void add_span(const Builder *builder, size_t task, const Span *span, Effect outer);

typedef struct Described {
  const Profile *profile;
  const Loop *loop;
} Described;

static void describe(void *data, size_t index, BraidTaskInfo *info) {
  const Described *described = data;
  *info = described->profile->identities.items[described->loop->tasks.items[index]->identity].info;
}

/* Returns no units unless the text is whole, and has `count` shards. */
static Recut read_sizes(const char *text, size_t count) {
  Recut recut = {0};
  char *next;
  recut.cut.per_worker = strtoull(text, &next, 10);
  recut.cut.least = strtoull(next, &next, 10);
  recut.cut.most = strtoull(next, &next, 10);
  size_t shards = 0;
  while (*next == ';' || (*next == ' ' && shards > 0)) {
    shards += *next == ';';
    uint64_t size = strtoull(next + 1, &next, 10);
    BRAID_PUSH(recut.units, (Piece){.size = BRAID_MIN(BRAID_MAX(size, 1), UINT32_MAX), shards - 1});
  }
  if (!*next && shards == count && recut.cut.per_worker > 0)
    return recut;
  free(recut.units.items);
  return (Recut){0};
}

/* A loop that has a task for each shard would have as many as another run has shards. */
static void allow_recut(const Builder *builder, size_t task, const Span *cut, size_t count) {
  if (!cut || cut->shards != count || builder->keeps_tasks)
    return;
  Recut recut = read_sizes(profile_text(builder->profile, cut->sizes), count);
  recut.workers = BRAID_MAX(builder->profile->width, 1);
  if (recut.units.count > 0)
    braid__graph_allow_recut(builder->graph, task, recut);
}

static void add_loop(const Builder *builder, size_t task, const Span *join, Effect effect) {
  Loop loop = profile_loop(builder->profile, join);
  uint64_t *costs = costs_of(builder, &loop);
  size_t next = braid_graph_add_loop(builder->graph, task,
                                     &(BraidLoop){.count = loop.tasks.count,
                                                  .costs = costs,
                                                  .edges = loop.edges.items,
                                                  .num_edges = loop.edges.count,
                                                  .data = &(Described){builder->profile, &loop},
                                                  .describe = describe});
  free(costs);
  EACH_CHILD (child, join)
    add_span(builder, next++, child, effect);
  if (loop.edges.count == 0)
    allow_recut(builder, task, effect.cut, loop.tasks.count);
  loop_destroy(&loop);
}

/* The largest child takes its share of the ops, and the others have equal parts of the rest. */
static void add_split_work(const Builder *builder, size_t task, uint64_t ns, const Span *pass) {
  uint64_t largest =
      scaled(ns, (double)pass->largest_child /
                     (double)BRAID_MAX(pass->ops_before, BRAID_MAX(pass->largest_child, 1)));
  largest = pass->largest_child ? BRAID_MIN(largest, ns) : ns / pass->children;
  size_t others =
      BRAID_MIN(BRAID_MIN(pass->children, BRAID_MAX_WORKERS) - 1, 1 + ns / MIN_GRAIN_NS);
  uint64_t *costs = BRAID_NEW_ARRAY(uint64_t, 1 + others);
  for (size_t i = 0; i <= others; i++)
    costs[i] = i == 0 ? largest : (ns - largest) / others;
  size_t first =
      braid_graph_add_loop(builder->graph, task, &(BraidLoop){.count = 1 + others, .costs = costs});
  for (size_t i = 0; i <= others; i++)
    braid_graph_add_work(builder->graph, first + i, costs[i]);
  free(costs);
}

/* The shares of a span's own time in which it waited for a tool or a driver, and for a CPU. */
typedef struct Waiting {
  double for_tool, for_cpu;
} Waiting;

/* CPU times are sampled, and a pass may have a reason to sleep. So they stand in for wall times
 * only where the trace as a whole has lost more than this. */
static const double most_cpu_lost = 0.02;

static Waiting waiting_of(const Profile *profile, const Span *span) {
  if (span->kind == SPAN_JOB && span->cpu_ns)
    return (Waiting){.for_tool =
                         1 - BRAID_MIN(ratio(span->cpu_ns, span->end_ns - span->start_ns), 1)};
  if (profile->cpu_share >= 1 - most_cpu_lost)
    return (Waiting){0};
  if (!span->cpu_ns || span->is_outside)
    return (Waiting){.for_cpu = 1 - profile->cpu_share};
  uint64_t cpu_ns = span->cpu_ns;
  EACH_CHILD (child, span)
    cpu_ns -= BRAID_MIN(cpu_ns, child->cpu_ns);
  return (Waiting){.for_cpu = 1 - BRAID_MIN(ratio(cpu_ns, span->self_ns), 1)};
}

/* Adds a stretch of a span's own work. Waiting for a tool is not slowed down by other cores. */
static void add_gap(const Builder *builder, size_t task, Waiting waiting, uint64_t end_ns,
                    uint64_t ns, Effect effect) {
  uint64_t waiting_ns = scaled(ns, waiting.for_tool);
  braid_graph_add_steady_work(builder->graph, task, scaled(waiting_ns, effect.scale));
  ns = scaled(pace_alone(&builder->profile->pace, end_ns, ns - waiting_ns), 1 - waiting.for_cpu);
  if (effect.split && ns > MIN_GRAIN_NS)
    add_split_work(builder, task, scaled(ns, effect.scale), effect.split);
  else
    braid_graph_add_work(builder->graph, task, scaled(ns, effect.scale));
}

static void add_mark(const Builder *builder, size_t task, const Span *span, bool is_end) {
  if (span != &builder->profile->root &&
      (builder->has_marks || (task == BRAID_GRAPH_ROOT && span->depth == 0)))
    braid_graph_add_mark(builder->graph, task,
                         2 * (uint64_t)(span - builder->profile->spans.items) + is_end);
}

static void add_span(const Builder *builder, size_t task, const Span *span, Effect outer) {
  if (!span->work_ns)
    return;
  Effect effect = effect_on(builder, span, outer);
  add_mark(builder, task, span, false);
  if (span->is_shared) {
    braid_graph_add_divisible(builder->graph, task, changed_work(builder, span, effect),
                              scaled(shared_group_grain(span), effect.scale));
  } else if (span->kind == SPAN_JOIN) {
    add_loop(builder, task, span, effect);
  } else {
    uint64_t cursor = span->start_ns;
    Waiting waiting = waiting_of(builder->profile, span);
    EACH_CHILD (child, span) {
      add_gap(builder, task, waiting, child->start_ns, span_gap_before(child, &cursor), effect);
      add_span(builder, task, child, effect);
    }
    add_gap(builder, task, waiting, span->end_ns, span_gap_at_end(span, cursor), effect);
  }
  add_mark(builder, task, span, true);
}

BraidGraph *predict_graph(const Profile *profile, const Change *changes, size_t num_changes) {
  Builder builder = {profile, braid_graph_create(), changes, .num_changes = num_changes};
  for (size_t i = 0; i < num_changes; i++) {
    builder.uses_measured_costs |= changes[i].kind == MEASURED_COSTS;
    builder.has_marks |= changes[i].kind == MARK_SPANS;
    builder.keeps_tasks |= changes[i].kind == TRACED_TASKS;
  }
  add_span(&builder, BRAID_GRAPH_ROOT, &profile->root, (Effect){.scale = 1});
  return builder.graph;
}

BraidSimulationOptions predict_as_traced(const Profile *profile, unsigned workers) {
  BraidSimulationOptions options = {workers, .order = BRAID_ORDER_COST,
                                    .calibration = &profile->calibration};
  free(braid_policy_select(profile_text(profile, profile->policy), &options.policy));
  /* A policy that cannot use more workers says nothing of what more would do. */
  if (!options.policy || options.policy->max_workers == 1)
    options.policy = braid_policy_find("steal");
  else if (strcmp(profile_text(profile, profile->order), "source") == 0)
    options.order = BRAID_ORDER_SOURCE;
  return options;
}

static BRAID_THREAD_LOCAL const BraidPolicy *faulty_policy;

BraidPrediction predict(const BraidGraph *graph, BraidSimulationOptions options) {
  BraidPrediction prediction = {0};
  if (braid_simulate(graph, &options, &prediction) != 0)
    faulty_policy = options.policy;
  return prediction;
}

Problem predict_take_problem(void) {
  const BraidPolicy *policy = faulty_policy;
  faulty_policy = NULL;
  return policy
             ? braid__problem("policy '%s' never handed out a task that it was given", policy->name)
             : NULL;
}

Curve predict_curve(const BraidGraph *graph, BraidSimulationOptions options) {
  Curve curve;
  for (unsigned i = 0; i < CURVE_POINTS; i++) {
    options.workers = 1u << i;
    curve.wall_ns[i] = predict(graph, options).wall_ns;
    curve.bound_ns[i] = braid_graph_bound(graph, &options);
  }
  return curve;
}

char *predict_load_warning(double cpu_share) {
  return braid__format(
      "Busy workers had a CPU only %.0f%% of the time, so the traced times are too long, and "
      "predictions use CPU times. The machine was under load, there were more workers than CPUs, "
      "or a pass blocked.",
      100 * cpu_share);
}

char *predict_caveat(const Profile *profile) {
  const BraidCalibration *costs = &profile->calibration;
  if (!costs->cores && profile->is_workflow)
    return braid__format("Predictions for this graph leave out its data, the scheduler's costs and "
                         "how cores slow each other down. --calibration adds the last two.");
  if (!costs->cores)
    return braid__format(
        "This trace has no calibration, so predictions leave out the scheduler's costs and how "
        "cores slow each other down, and real runs on several workers are slower. To add one, "
        "record it with --calibrate.");
  return braid__format(
      "Calibrated on %u core%s: a spawn takes %" PRIu64 " ns, a steal %" PRIu64
      " ns, a wake-up %" PRIu64 " ns and a shared lock %" PRIu64
      " ns, and work takes %.2f times as long when all cores are busy. Predictions for more "
      "workers are extrapolated: they suppose more cores that cost no more, and so are optimistic.",
      costs->cores, costs->cores == 1 ? "" : "s", costs->spawn_ns, costs->steal_ns, costs->wake_ns,
      costs->lock_ns, braid_calibration_slowdown(costs, costs->cores));
}
