/* braid-prof simulate: the wall time under other workers, policies, orders or speeds. */
#include "commands/options.h"
#include "format.h"
#include "predict/forecast.h"
#include "predict/simulated_trace.h"

typedef struct Simulation {
  const char *policy, *order;
  Estimate estimate;
  uint64_t bound_ns, heft_ns, traced_ns;
  uint64_t unchanged_ns; /* without the speedups */
  Curve curve;
  const Profile *most_loaded;
  char *caveat;
} Simulation;

typedef struct Changes {
  Change items[MAX_CHANGES];
  size_t count;
} Changes;

static const char *noun_for(const Speedup *speedup) {
  return speedup->kind == FASTER_PASS ? "pass" : "function";
}

static bool selects_anything(const Profile *profile, const Change *change) {
  BRAID_EACH (span, profile->spans)
    if (change->name && change_selects(profile, change, span))
      return true;
  return false;
}

static Problem list_changes(const Options *options, const Profile *profile, Changes *changes) {
  changes->count = 0;
  if (options->uses_measured_costs)
    changes->items[changes->count++] = (Change){.kind = MEASURED_COSTS};
  for (const Speedup *speedup = options->speedups;
       speedup < options->speedups + options->num_speedups; speedup++) {
    Change *change = &changes->items[changes->count++];
    *change = (Change){speedup->kind, names_find(&profile->names, speedup->name), speedup->factor};
    if (!selects_anything(profile, change))
      return braid__problem("the trace has no %s '%s'; braid-prof report --top=0 lists them",
                            noun_for(speedup), speedup->name);
  }
  if (options->simulated_trace)
    changes->items[changes->count++] = (Change){.kind = TRACED_TASKS};
  return NULL;
}

static BraidGraph *graph_without_speedups(const Profile *profile, Changes changes) {
  size_t count = 0;
  for (size_t i = 0; i < changes.count; i++)
    if (changes.items[i].speedup == 0)
      changes.items[count++] = changes.items[i];
  return predict_graph(profile, changes.items, count);
}

static void measure(const Forecast *forecast, BraidSimulationOptions schedule,
                    Simulation *simulation) {
  simulation->estimate = forecast_estimate(forecast, schedule);
  simulation->curve = forecast_curve(forecast, schedule);
  simulation->traced_ns = forecast_traced_ns(forecast);
  simulation->most_loaded = forecast_most_loaded(forecast);
  simulation->policy = schedule.policy->name;
  simulation->order = simulation->estimate.prediction.order == BRAID_ORDER_COST ? "cost" : "source";
  schedule.workers = simulation->estimate.prediction.workers;
  simulation->bound_ns = forecast_measure(forecast, schedule, braid_graph_bound);
  simulation->heft_ns = forecast_measure(forecast, schedule, braid_graph_heft);
}

static Problem simulate(const Options *options, const Profile *const *profiles,
                        Simulation *simulation) {
  BraidSimulationOptions schedule = options_schedule(options, profiles[0]);
  Forecast changed = {0}, unchanged = {0};
  Changes changes = {0};
  Problem problem = NULL;
  for (size_t i = 0; i < options->num_traces && !problem; i++) {
    const Profile *profile = profiles[i];
    problem = list_changes(options, profile, &changes);
    BRAID_PUSH(changed, (Sample){profile, predict_graph(profile, changes.items, changes.count)});
    if (options->num_speedups)
      BRAID_PUSH(unchanged, (Sample){profile, graph_without_speedups(profile, changes)});
  }
  if (!problem)
    measure(&changed, schedule, simulation);
  if (!problem && options->num_speedups)
    simulation->unchanged_ns = forecast_estimate(&unchanged, schedule).prediction.wall_ns;
  forecast_destroy(&changed);
  forecast_destroy(&unchanged);
  if (options->uses_measured_costs)
    simulation->order = "measured";
  if (problem || (problem = predict_take_problem()) || !options->simulated_trace)
    return problem;
  changes.items[changes.count++] = (Change){.kind = MARK_SPANS};
  BraidGraph *graph = predict_graph(profiles[0], changes.items, changes.count);
  problem = simulated_trace_save(options->simulated_trace, profiles[0], graph, schedule);
  braid_graph_destroy(graph);
  return problem;
}

static void write_json(Text *out, const Options *options, const Profile *profile,
                       const Simulation *simulation) {
  const BraidPrediction *prediction = &simulation->estimate.prediction;
  braid__json_begin(out, NULL, '{');
  json_seconds(out, "wall_s", prediction->wall_ns);
  if (options->num_traces > 1) {
    json_seconds(out, "low_s", simulation->estimate.low_ns);
    json_seconds(out, "high_s", simulation->estimate.high_ns);
  }
  json_seconds(out, "bound_s", simulation->bound_ns);
  json_seconds(out, "heft_s", simulation->heft_ns);
  braid__json_add_number(out, "over_bound", ratio(prediction->wall_ns, simulation->bound_ns));
  json_seconds(out, "work_s", prediction->work_ns);
  json_phases(out, &simulation->estimate.phases);
  braid__json_add_number(out, "workers", prediction->workers);
  braid__json_add_string(out, "policy", simulation->policy);
  braid__json_add_string(out, "order", simulation->order);
  if (options->num_speedups)
    json_seconds(out, "unchanged_wall_s", simulation->unchanged_ns);
  braid__json_add_unsigned(out, "traces", options->num_traces);
  json_seconds(out, "traced_wall_s", simulation->traced_ns);
  braid__json_add_number(out, "traced_workers", profile->workers);
  braid__json_add_number(out, "dropped_events", (double)profile->dropped_events);
  braid__json_add_number(out, "calibrated_cores", profile->calibration.cores);
  braid__json_add_bool(out, "extrapolated",
                       prediction->workers > BRAID_MAX(profile->calibration.cores, 1));
  json_load(out, simulation->most_loaded);
  json_curve(out, &simulation->curve);
  braid__json_add_string(out, "caveat", simulation->caveat);
  braid__json_end(out, '}');
}

static void write_text(Text *out, const Options *options, const Profile *profile,
                       const Simulation *simulation) {
  const BraidPrediction *prediction = &simulation->estimate.prediction;
  format_load(out, simulation->most_loaded);
  braid__text_printf(out, "Traced:     %s on %s\n", format_duration(simulation->traced_ns).text,
                     format_workers(profile->workers).text);
  braid__text_printf(out, "Predicted:  %s on %s (--sched=%s --order=%s)\n",
                     format_duration(prediction->wall_ns).text,
                     format_workers(prediction->workers).text, simulation->policy,
                     simulation->order);
  if (options->num_traces > 1)
    braid__text_printf(out, "            from %s to %s for 19 runs of 20, by %zu traces\n",
                       format_duration(simulation->estimate.low_ns).text,
                       format_duration(simulation->estimate.high_ns).text, options->num_traces);
  for (const Speedup *speedup = options->speedups;
       speedup < options->speedups + options->num_speedups; speedup++)
    braid__text_printf(out, "            with %s '%s' %g times as fast\n", noun_for(speedup),
                       speedup->name, speedup->factor);
  if (options->num_speedups)
    braid__text_printf(out, "            against %s unchanged\n",
                       format_duration(simulation->unchanged_ns).text);
  if (options->simulated_trace)
    braid__text_puts(out, "            with the traced run's shards, so that it can be replayed\n");
  braid__text_printf(out, "Optimum:    from %s, the lower bound, to %s, which HEFT takes\n",
                     format_duration(simulation->bound_ns).text,
                     format_duration(simulation->heft_ns).text);
  braid__text_printf(out, "            the prediction is %.2f times the bound\n\n",
                     ratio(prediction->wall_ns, simulation->bound_ns));
  format_curve(out, &simulation->curve);
  braid__text_puts(out, "\n");
  format_paragraph(out, simulation->caveat, 0);
}

Problem command_simulate(const Options *options, const Profile *const *profiles, Text *out) {
  Simulation simulation = {.caveat = predict_caveat(profiles[0])};
  Problem problem = simulate(options, profiles, &simulation);
  if (!problem)
    (options->as_json ? write_json : write_text)(out, options, profiles[0], &simulation);
  free(simulation.caveat);
  return problem;
}
