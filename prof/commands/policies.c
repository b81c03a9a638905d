/* braid-prof policies: each policy on each number of workers, beside the bound and HEFT. */
#include "commands/options.h"
#include "commands/plot.h"
#include "format.h"
#include "predict/forecast.h"
#include "support/output.h"

static const unsigned usual_counts[] = {1, 2, 4, 8, 16, 32, 64};

enum { BOUND_ROW, HEFT_ROW, FIRST_POLICY_ROW };

typedef struct Grid {
  Forecast forecast;
  BRAID_ARRAY(unsigned) counts;
  BRAID_ARRAY(Series) rows;         /* which own their times */
  BRAID_ARRAY(const char *) orders; /* of the policies' rows */
  uint64_t serial_ns;
} Grid;

static int compare_counts(const void *a, const void *b) {
  return BRAID_COMPARE(*(const unsigned *)a, *(const unsigned *)b);
}

static uint64_t *add_row(Grid *grid, const char *name) {
  uint64_t *times = BRAID_NEW_ARRAY(uint64_t, grid->counts.count);
  BRAID_PUSH(grid->rows, (Series){name, times, grid->rows.count < FIRST_POLICY_ROW});
  return times;
}

static void add_policy(Grid *grid, const Options *options, const BraidPolicy *policy) {
  BraidSimulationOptions schedule = options->simulation;
  schedule.policy = policy;
  uint64_t *times = add_row(grid, policy->name);
  BraidPrediction prediction = {0};
  for (size_t i = 0; i < grid->counts.count; i++) {
    schedule.workers = grid->counts.items[i];
    prediction = forecast_estimate(&grid->forecast, schedule).prediction;
    times[i] = prediction.wall_ns;
  }
  const char *order = prediction.order == BRAID_ORDER_COST ? "cost" : "source";
  BRAID_PUSH(grid->orders, options->uses_measured_costs ? "measured" : order);
}

static void fill(Grid *grid, const Options *options) {
  BRAID_EACH (count, options->counts)
    BRAID_PUSH(grid->counts, *count);
  for (size_t i = 0; options->counts.count == 0 && i < BRAID_COUNT(usual_counts); i++)
    BRAID_PUSH(grid->counts, usual_counts[i]);
  BRAID_SORT(grid->counts, compare_counts);

  BraidSimulationOptions schedule = options->simulation;
  grid->serial_ns = forecast_measure(&grid->forecast, schedule, braid_graph_bound);
  uint64_t *bounds = add_row(grid, "lower bound"), *hefts = add_row(grid, "HEFT");
  for (size_t i = 0; i < grid->counts.count; i++) {
    schedule.workers = grid->counts.items[i];
    bounds[i] = forecast_measure(&grid->forecast, schedule, braid_graph_bound);
    hefts[i] = forecast_measure(&grid->forecast, schedule, braid_graph_heft);
  }
  BRAID_EACH (policy, options->policies)
    add_policy(grid, options, *policy);
  const BraidPolicy *policy;
  for (size_t i = 0; options->policies.count == 0 && (policy = braid_policy_at(i)); i++)
    if (policy->max_workers != 1)
      add_policy(grid, options, policy);
}

static double over_bound(const Grid *grid, size_t row, size_t column) {
  return ratio(grid->rows.items[row].wall_ns[column], grid->rows.items[BOUND_ROW].wall_ns[column]);
}

/* A flat list of records, which a data frame takes as it is. */
static void write_json(Text *out, const Grid *grid, const char *caveat) {
  const Series *rows = grid->rows.items;
  braid__json_begin(out, NULL, '{');
  json_seconds(out, "serial_s", grid->serial_ns);
  braid__json_begin(out, "rows", '[');
  for (size_t row = FIRST_POLICY_ROW; row < grid->rows.count; row++)
    for (size_t i = 0; i < grid->counts.count; i++) {
      braid__json_begin(out, NULL, '{');
      braid__json_add_string(out, "policy", rows[row].name);
      braid__json_add_string(out, "order", grid->orders.items[row - FIRST_POLICY_ROW]);
      braid__json_add_unsigned(out, "workers", grid->counts.items[i]);
      json_seconds(out, "wall_s", rows[row].wall_ns[i]);
      json_seconds(out, "bound_s", rows[BOUND_ROW].wall_ns[i]);
      json_seconds(out, "heft_s", rows[HEFT_ROW].wall_ns[i]);
      braid__json_add_number(out, "over_bound", over_bound(grid, row, i));
      braid__json_end(out, '}');
    }
  braid__json_end(out, ']');
  json_load(out, forecast_most_loaded(&grid->forecast));
  braid__json_add_string(out, "caveat", caveat);
  braid__json_end(out, '}');
}

static void write_text(Text *out, const Grid *grid, const char *caveat) {
  format_load(out, forecast_most_loaded(&grid->forecast));
  braid__text_puts(out, "Simulated wall time, as a multiple of the lower bound\n\n");
  BRAID_EACH (count, grid->counts)
    braid__text_printf(out, "%9u", *count);
  braid__text_puts(out, "  workers\n");
  for (size_t row = 0; row < grid->rows.count; row++) {
    for (size_t i = 0; i < grid->counts.count; i++)
      if (row == BOUND_ROW)
        braid__text_printf(out, "%9s", format_duration(grid->rows.items[row].wall_ns[i]).text);
      else
        braid__text_printf(out, "%9.3f", over_bound(grid, row, i));
    braid__text_puts(out, "  ");
    format_name(out, grid->rows.items[row].name);
    if (row >= FIRST_POLICY_ROW)
      braid__text_printf(out, ", %s order", grid->orders.items[row - FIRST_POLICY_ROW]);
    braid__text_puts(out, "\n");
  }
  braid__text_puts(out, "\n");
  format_paragraph(out, caveat, 0);
}

static Problem save_plot(const Grid *grid, const char *path) {
  Text svg = {0};
  plot_write(&svg, &(Plot){grid->counts.items, grid->counts.count, grid->rows.items,
                           grid->rows.count, grid->serial_ns});
  int error = braid__output_save(path, svg.data, svg.length);
  free(svg.data);
  return error ? braid__problem("cannot write '%s': %s", path, strerror(error)) : NULL;
}

Problem command_policies(const Options *options, const Profile *const *profiles, Text *out) {
  Grid grid = {0};
  for (size_t i = 0; i < options->num_traces; i++)
    BRAID_PUSH(grid.forecast,
               (Sample){profiles[i], predict_graph(profiles[i], &(Change){.kind = MEASURED_COSTS},
                                                   options->uses_measured_costs)});
  fill(&grid, options);
  Problem problem = predict_take_problem();
  if (!problem && options->plot)
    problem = save_plot(&grid, options->plot);
  char *caveat = predict_caveat(profiles[0]);
  (options->as_json ? write_json : write_text)(out, &grid, caveat);
  free(caveat);
  BRAID_EACH (row, grid.rows)
    free((void *)row->wall_ns);
  free(grid.rows.items);
  free((void *)grid.orders.items);
  free(grid.counts.items);
  forecast_destroy(&grid.forecast);
  return problem;
}
