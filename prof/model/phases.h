/* A run's wall time, by the stretches that follow each other on its first thread. */
#ifndef BRAID_PROF_PHASES_H
#define BRAID_PROF_PHASES_H

#include "model/profile.h"

typedef enum Phase { PHASE_PARSE, PHASE_PASSES, PHASE_OUTPUT, PHASE_OTHER, NUM_PHASES } Phase;

extern const char *const phase_names[NUM_PHASES];

/* They sum to the wall time. */
typedef struct PhaseTimes {
  uint64_t ns[NUM_PHASES];
} PhaseTimes;

/* `span` is a child of the root. */
Phase phase_of(const Profile *profile, const Span *span);

/* Gives PHASE_OTHER what the others leave. */
void phases_finish(PhaseTimes *times, uint64_t wall_ns);

PhaseTimes phases_as_traced(const Profile *profile);

#endif
