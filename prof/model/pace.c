#include "model/pace.h"

#include "model/profile.h"

/* A worker becomes busy as a task starts or a join ends, and idle at their other ends. */
typedef struct Switch {
  uint64_t ns;
  int change;
} Switch;

static int compare_switches(const void *a, const void *b) {
  return BRAID_COMPARE(((const Switch *)a)->ns, ((const Switch *)b)->ns);
}

static double done_by(const PaceChange *change, uint64_t ns) {
  return change->done_ns + change->speed * (double)(ns - change->ns);
}

Pace pace_measure(const Profile *profile) {
  Pace pace = {0};
  if (profile->calibration.cores < 2 || profile->workers < 2)
    return pace;
  BRAID_ARRAY(Switch) switches = {0};
  BRAID_EACH (span, profile->spans) {
    if (span->kind != SPAN_TASK && span->kind != SPAN_JOIN)
      continue;
    int change = span->kind == SPAN_TASK ? 1 : -1;
    BRAID_PUSH(switches, (Switch){span->start_ns, change});
    BRAID_PUSH(switches, (Switch){span->end_ns, -change});
  }
  BRAID_SORT(switches, compare_switches);

  long busy = 1;
  BRAID_PUSH(pace, (PaceChange){.speed = 1});
  BRAID_EACH (next, switches) {
    busy += next->change;
    double slowdown =
        braid_calibration_slowdown(&profile->calibration, (unsigned)BRAID_MAX(busy, 1));
    BRAID_PUSH(
        pace, (PaceChange){next->ns, 1 / slowdown, done_by(&pace.items[pace.count - 1], next->ns)});
  }
  free(switches.items);
  return pace;
}

static double done_at(const Pace *pace, uint64_t ns) {
  size_t low = 0, high = pace->count;
  while (high - low > 1) {
    size_t middle = low + (high - low) / 2;
    if (pace->items[middle].ns <= ns)
      low = middle;
    else
      high = middle;
  }
  return done_by(&pace->items[low], ns);
}

uint64_t pace_alone(const Pace *pace, uint64_t end_ns, uint64_t ns) {
  if (pace->count == 0 || ns == 0)
    return ns;
  return (uint64_t)(done_at(pace, end_ns) - done_at(pace, end_ns - ns) + 0.5);
}
