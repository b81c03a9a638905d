#include "predict/forecast.h"

#include <math.h>

/* The standard deviation of the logarithm of the simulator's own error, which repeating a trace
 * does not show. docs/design/performance.md has the measurement. */
static const double model_error = 0.025;

void forecast_destroy(Forecast *forecast) {
  BRAID_EACH (sample, *forecast)
    braid_graph_destroy(sample->graph);
  free(forecast->items);
}

static double log_over_first(const uint64_t *times, size_t index) {
  return log((double)BRAID_MAX(times[index], 1) / (double)BRAID_MAX(times[0], 1));
}

/* A shared machine has fast spells and slow ones, between which a median would jump. Frees the
 * times. */
static uint64_t take_mean(uint64_t *times, size_t count) {
  double sum = 0;
  for (size_t i = 0; i < count; i++)
    sum += log_over_first(times, i);
  uint64_t mean = (uint64_t)((double)times[0] * exp(sum / (double)count) + 0.5);
  free(times);
  return mean;
}

/* The 97.5th percentile of Student's t. */
static double t_quantile(size_t degrees) {
  static const double first[] = {12.71, 4.30, 3.18, 2.78, 2.57};
  return degrees <= BRAID_COUNT(first) ? first[degrees - 1] : 1.96 + 2.9 / (double)degrees;
}

/* Times are taken to be log-normal. This is the factor of the usual prediction interval for one
 * more of them, widened for the simulator's error. */
static double spread_of(const uint64_t *times, size_t count) {
  double sum = 0, squares = 0, n = (double)count;
  for (size_t i = 0; i < count; i++) {
    double deviation = log_over_first(times, i);
    sum += deviation;
    squares += deviation * deviation;
  }
  double variance = BRAID_MAX(squares - sum * sum / n, 0) / (n - 1);
  return exp(hypot(t_quantile(count - 1) * sqrt(variance * (1 + 1 / n)), 1.96 * model_error));
}

typedef struct Stopwatch {
  const Profile *profile;
  PhaseTimes times;
} Stopwatch;

static void time_phase(const BraidSimulationEvent *event, void *data) {
  Stopwatch *watch = data;
  if (event->kind != BRAID_REACHED_MARK)
    return;
  Phase phase = phase_of(watch->profile, &watch->profile->spans.items[event->tag / 2]);
  watch->times.ns[phase] += event->tag % 2 ? event->wall_ns : -event->wall_ns;
}

static PhaseTimes mean_phases(const Stopwatch *watches, size_t count, uint64_t wall_ns) {
  PhaseTimes means;
  for (Phase phase = 0; phase < NUM_PHASES; phase++) {
    uint64_t *times = BRAID_NEW_ARRAY(uint64_t, count);
    for (size_t i = 0; i < count; i++)
      times[i] = watches[i].times.ns[phase];
    means.ns[phase] = take_mean(times, count);
  }
  phases_finish(&means, wall_ns);
  return means;
}

Estimate forecast_estimate(const Forecast *forecast, BraidSimulationOptions options) {
  size_t count = forecast->count;
  uint64_t *walls = BRAID_NEW_ARRAY(uint64_t, count), *works = BRAID_NEW_ARRAY(uint64_t, count);
  Stopwatch *watches = BRAID_NEW_ARRAY(Stopwatch, count);
  Estimate estimate = {0};
  options.on_event = time_phase;
  for (size_t i = 0; i < count; i++) {
    watches[i].profile = forecast->items[i].profile;
    options.data = &watches[i];
    options.calibration = &forecast->items[i].profile->calibration;
    estimate.prediction = predict(forecast->items[i].graph, options);
    walls[i] = estimate.prediction.wall_ns;
    works[i] = estimate.prediction.work_ns;
  }
  double spread = count > 1 ? spread_of(walls, count) : 0;
  uint64_t wall_ns = estimate.prediction.wall_ns = take_mean(walls, count);
  estimate.prediction.work_ns = take_mean(works, count);
  estimate.phases = mean_phases(watches, count, wall_ns);
  free(watches);
  if (count > 1) {
    estimate.low_ns = (uint64_t)((double)wall_ns / spread);
    estimate.high_ns = (uint64_t)BRAID_MIN((double)wall_ns * spread, 0x1p63);
  }
  return estimate;
}

uint64_t forecast_measure(const Forecast *forecast, BraidSimulationOptions options,
                          uint64_t (*measure)(const BraidGraph *, const BraidSimulationOptions *)) {
  uint64_t *times = BRAID_NEW_ARRAY(uint64_t, forecast->count);
  for (size_t i = 0; i < forecast->count; i++) {
    options.calibration = &forecast->items[i].profile->calibration;
    times[i] = measure(forecast->items[i].graph, &options);
  }
  return take_mean(times, forecast->count);
}

Curve forecast_curve(const Forecast *forecast, BraidSimulationOptions options) {
  Curve curve;
  for (unsigned i = 0; i < CURVE_POINTS; i++) {
    options.workers = 1u << i;
    curve.wall_ns[i] = forecast_estimate(forecast, options).prediction.wall_ns;
    curve.bound_ns[i] = forecast_measure(forecast, options, braid_graph_bound);
  }
  return curve;
}

uint64_t forecast_traced_ns(const Forecast *forecast) {
  uint64_t *times = BRAID_NEW_ARRAY(uint64_t, forecast->count);
  for (size_t i = 0; i < forecast->count; i++)
    times[i] = forecast->items[i].profile->root.end_ns;
  return take_mean(times, forecast->count);
}

const Profile *forecast_most_loaded(const Forecast *forecast) {
  const Profile *most = forecast->items[0].profile;
  BRAID_EACH (sample, *forecast)
    most = sample->profile->cpu_share < most->cpu_share ? sample->profile : most;
  return most;
}
