#include "model/phases.h"

#include <string.h>

const char *const phase_names[NUM_PHASES] = {"parse", "passes", "output", "other"};

Phase phase_of(const Profile *profile, const Span *span) {
  static const struct {
    const char *name;
    Phase phase;
  } phases[] = {{"parse", PHASE_PARSE},
                {"verify", PHASE_PARSE},
                {"plan", PHASE_PASSES},
                {"print", PHASE_OUTPUT},
                {"object", PHASE_OUTPUT}};
  if (span->kind != SPAN_PHASE)
    return span->kind == SPAN_OTHER || span->kind == SPAN_SLEEP ? PHASE_OTHER : PHASE_PASSES;
  for (size_t i = 0; i < BRAID_COUNT(phases); i++)
    if (strcmp(profile_text(profile, span->name), phases[i].name) == 0)
      return phases[i].phase;
  return PHASE_OTHER;
}

void phases_finish(PhaseTimes *times, uint64_t wall_ns) {
  for (Phase phase = 0; phase < PHASE_OTHER; phase++)
    wall_ns -= BRAID_MIN(wall_ns, times->ns[phase]);
  times->ns[PHASE_OTHER] = wall_ns;
}

PhaseTimes phases_as_traced(const Profile *profile) {
  PhaseTimes times = {0};
  EACH_CHILD (span, &profile->root)
    times.ns[phase_of(profile, span)] += span->end_ns - span->start_ns;
  phases_finish(&times, profile->root.end_ns);
  return times;
}
