/* How fast the traced run's work went. By its calibration, work took longer while more workers were
 * busy, and a simulation must start from what it would have taken alone. */
#ifndef BRAID_PROF_PACE_H
#define BRAID_PROF_PACE_H

#include "support/memory.h"

#include <stdint.h>

/* From `ns` on, work went at `speed`. A worker that was always busy had by then done `done_ns`. */
typedef struct PaceChange {
  uint64_t ns;
  double speed, done_ns;
} PaceChange;

/* Empty if nothing was slowed down. */
typedef BRAID_ARRAY(PaceChange) Pace;

struct Profile;
Pace pace_measure(const struct Profile *profile);

/* What the work that took `ns`, and ended at `end_ns`, would have taken alone. */
uint64_t pace_alone(const Pace *pace, uint64_t end_ns, uint64_t ns);

#endif
