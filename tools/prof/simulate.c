/* braid-prof simulate: the wall time under other workers, policies, orders or speeds. */
#include "format.h"
#include "options.h"
#include "simulated_trace.h"

typedef struct Simulation {
  const char *policy, *order;
  BraidPrediction prediction;
  uint64_t unchanged_ns; /* without the speedups */
  Curve curve;
  char *caveat;
} Simulation;

static const char *noun_for(const Speedup *speedup) {
  return speedup->kind == FASTER_PASS ? "pass" : "function";
}

static bool selects_anything(const Profile *profile, const Change *change) {
  BRAID_EACH (span, profile->spans)
    if (change->name && change_selects(profile, change, span))
      return true;
  return false;
}

static BraidSimulationOptions choose_schedule(const Options *options, const Profile *profile) {
  BraidSimulationOptions chosen = predict_as_traced(profile, options_workers(options, profile));
  if (options->simulation.policy)
    chosen.policy = options->simulation.policy;
  if (options->simulation.policy || options->simulation.order)
    chosen.order = options->simulation.order;
  return chosen;
}

static Problem simulate(const Options *options, const Profile *profile, Simulation *simulation) {
  Change changes[MAX_CHANGES] = {{.kind = MEASURED_COSTS}};
  size_t first_speedup = options->uses_measured_costs, count = first_speedup;
  for (const Speedup *speedup = options->speedups;
       speedup < options->speedups + options->num_speedups; speedup++) {
    changes[count] =
        (Change){speedup->kind, names_find(&profile->names, speedup->name), speedup->factor};
    if (!selects_anything(profile, &changes[count++]))
      return braid__problem("the trace has no %s '%s'; braid-prof report --top=0 lists them",
                            noun_for(speedup), speedup->name);
  }

  BraidSimulationOptions schedule = choose_schedule(options, profile);
  BraidGraph *graph = predict_graph(profile, changes, first_speedup);
  simulation->unchanged_ns = predict(graph, schedule).wall_ns;
  if (options->num_speedups) {
    braid_graph_destroy(graph);
    graph = predict_graph(profile, changes, count);
  }
  simulation->prediction = predict(graph, schedule);
  simulation->curve = predict_curve(graph, schedule);
  braid_graph_destroy(graph);

  simulation->policy = schedule.policy->name;
  simulation->order = simulation->prediction.order == BRAID_ORDER_COST ? "cost" : "source";
  if (options->uses_measured_costs)
    simulation->order = "measured";
  if (!options->simulated_trace)
    return NULL;
  changes[count++] = (Change){.kind = MARK_SPANS};
  graph = predict_graph(profile, changes, count);
  Problem problem = simulated_trace_save(options->simulated_trace, profile, graph, schedule);
  braid_graph_destroy(graph);
  return problem;
}

static void write_json(Text *out, const Options *options, const Profile *profile,
                       const Simulation *simulation) {
  braid__json_begin(out, NULL, '{');
  json_seconds(out, "wall_s", simulation->prediction.wall_ns);
  json_seconds(out, "work_s", simulation->prediction.work_ns);
  braid__json_add_number(out, "workers", simulation->prediction.workers);
  braid__json_add_string(out, "policy", simulation->policy);
  braid__json_add_string(out, "order", simulation->order);
  if (options->num_speedups)
    json_seconds(out, "unchanged_wall_s", simulation->unchanged_ns);
  json_seconds(out, "traced_wall_s", profile->root.end_ns);
  braid__json_add_number(out, "traced_workers", profile->workers);
  braid__json_add_number(out, "dropped_events", (double)profile->dropped_events);
  braid__json_add_number(out, "calibrated_cores", profile->calibration.cores);
  braid__json_add_bool(out, "extrapolated",
                       simulation->prediction.workers > BRAID_MAX(profile->calibration.cores, 1));
  json_curve(out, &simulation->curve);
  braid__json_add_string(out, "caveat", simulation->caveat);
  braid__json_end(out, '}');
}

static void write_text(Text *out, const Options *options, const Profile *profile,
                       const Simulation *simulation) {
  const BraidPrediction *prediction = &simulation->prediction;
  braid__text_printf(out, "Traced:     %s on %s\n", format_duration(profile->root.end_ns).text,
                     format_workers(profile->workers).text);
  braid__text_printf(out, "Predicted:  %s on %s (--sched=%s --order=%s)\n",
                     format_duration(prediction->wall_ns).text,
                     format_workers(prediction->workers).text, simulation->policy,
                     simulation->order);
  for (const Speedup *speedup = options->speedups;
       speedup < options->speedups + options->num_speedups; speedup++)
    braid__text_printf(out, "            with %s '%s' %g times as fast\n", noun_for(speedup),
                       speedup->name, speedup->factor);
  if (options->num_speedups)
    braid__text_printf(out, "            against %s unchanged\n",
                       format_duration(simulation->unchanged_ns).text);
  braid__text_puts(out, "\n");
  format_curve(out, &simulation->curve);
  braid__text_puts(out, "\n");
  format_paragraph(out, simulation->caveat, 0);
}

Problem command_simulate(const Options *options, const Profile *const *profiles, Text *out) {
  Simulation simulation = {.caveat = predict_caveat(profiles[0])};
  Problem problem = simulate(options, profiles[0], &simulation);
  if (!problem)
    (options->as_json ? write_json : write_text)(out, options, profiles[0], &simulation);
  free(simulation.caveat);
  return problem;
}
