/* A simulated schedule as a trace: the profile's own spans, on other workers and at other times. */
#ifndef BRAID_PROF_SIMULATED_TRACE_H
#define BRAID_PROF_SIMULATED_TRACE_H

#include "predict/predict.h"

/* The graph must have been made from the profile, with MARK_SPANS. */
BRAID_MUST_USE Problem simulated_trace_save(const char *path, const Profile *profile,
                                            const BraidGraph *graph,
                                            BraidSimulationOptions schedule);

#endif
