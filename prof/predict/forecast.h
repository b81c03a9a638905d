/* Predictions from several traces of one compile. Each figure is the geometric mean of the traces'
 * own. */
#ifndef BRAID_PROF_FORECAST_H
#define BRAID_PROF_FORECAST_H

#include "model/phases.h"
#include "predict/predict.h"

typedef struct Sample {
  const Profile *profile;
  BraidGraph *graph; /* owned */
} Sample;

typedef BRAID_ARRAY(Sample) Forecast;

void forecast_destroy(Forecast *forecast);

typedef struct Estimate {
  BraidPrediction prediction;
  uint64_t low_ns, high_ns; /* meant to hold 19 of 20 real runs; both 0 with one trace */
  PhaseTimes phases;
} Estimate;

/* Each trace has its own calibration, whatever the options say. */
Estimate forecast_estimate(const Forecast *forecast, BraidSimulationOptions options);

/* `measure` is braid_graph_bound or braid_graph_heft. */
uint64_t forecast_measure(const Forecast *forecast, BraidSimulationOptions options,
                          uint64_t (*measure)(const BraidGraph *, const BraidSimulationOptions *));

Curve forecast_curve(const Forecast *forecast, BraidSimulationOptions options);

/* Of the traced runs. */
uint64_t forecast_traced_ns(const Forecast *forecast);

/* The trace that shows the most load. */
const Profile *forecast_most_loaded(const Forecast *forecast);

#endif
