#include "predict.h"

#include "critical_path.h"
#include "format.h"
#include "support/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct Builder {
  const Profile *profile;
  BraidGraph *graph;
  const Change *changes;
  size_t num_changes;
  bool uses_measured_costs, has_marks;
} Builder;

/* How the changes bear on a span. */
typedef struct Effect {
  double scale;
  uint64_t applied;  /* a bit for each change, so that none applies twice to nested spans */
  const Span *split; /* the span itself, if its own work is spread over a module's children */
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
  loop_destroy(&loop);
  EACH_CHILD (child, join)
    add_span(builder, next++, child, effect);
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

/* The share of a GPU job's time in which it only waits, for a tool or a driver. */
static double waiting_share(const Span *span) {
  bool is_known = span->kind == SPAN_GPU && span->cpu_ns;
  return is_known ? 1 - BRAID_MIN(ratio(span->cpu_ns, span->end_ns - span->start_ns), 1) : 0;
}

/* Adds a stretch of a span's own work. Waiting is not slowed down by other cores. */
static void add_gap(const Builder *builder, size_t task, const Span *span, uint64_t end_ns,
                    uint64_t ns, Effect effect) {
  uint64_t waiting_ns = scaled(ns, waiting_share(span));
  braid_graph_add_steady_work(builder->graph, task, scaled(waiting_ns, effect.scale));
  ns = pace_alone(&builder->profile->pace, end_ns, ns - waiting_ns);
  if (effect.split && ns > MIN_GRAIN_NS)
    add_split_work(builder, task, scaled(ns, effect.scale), effect.split);
  else
    braid_graph_add_work(builder->graph, task, scaled(ns, effect.scale));
}

static void add_mark(const Builder *builder, size_t task, const Span *span, bool is_end) {
  if (builder->has_marks && span != &builder->profile->root)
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
    EACH_CHILD (child, span) {
      add_gap(builder, task, span, child->start_ns, span_gap_before(child, &cursor), effect);
      add_span(builder, task, child, effect);
    }
    add_gap(builder, task, span, span->end_ns, span_gap_at_end(span, cursor), effect);
  }
  add_mark(builder, task, span, true);
}

BraidGraph *predict_graph(const Profile *profile, const Change *changes, size_t num_changes) {
  Builder builder = {profile, braid_graph_create(), changes, .num_changes = num_changes};
  for (size_t i = 0; i < num_changes; i++) {
    builder.uses_measured_costs |= changes[i].kind == MEASURED_COSTS;
    builder.has_marks |= changes[i].kind == MARK_SPANS;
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

BraidPrediction predict(const BraidGraph *graph, BraidSimulationOptions options) {
  BraidPrediction prediction;
  if (braid_simulate(graph, &options, &prediction) != 0) {
    fprintf(stderr, "braid-prof: error: policy '%s' never handed out a task that it was given\n",
            options.policy->name);
    exit(EXIT_FAILURE);
  }
  return prediction;
}

Curve predict_curve(const BraidGraph *graph, BraidSimulationOptions options) {
  Curve curve;
  for (unsigned i = 0; i < CURVE_POINTS; i++) {
    options.workers = 1u << i;
    curve.wall_ns[i] = predict(graph, options).wall_ns;
  }
  return curve;
}

char *predict_caveat(const Profile *profile) {
  const BraidCalibration *costs = &profile->calibration;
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
