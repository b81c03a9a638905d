#include "trace/clock.h"

#include "support/memory.h"
#include "support/os.h"

enum {
  /* More often costs more, and bounds the error of a CPU time more tightly. */
  SAMPLE_NS = 200000,
  /* The rate of ticks is trusted once it has been measured over this long. */
  RATE_NS = 2000000,
};

static uint64_t ticks(void) {
#ifdef __x86_64__
  return __builtin_ia32_rdtsc();
#else
  return braid__wall_ns();
#endif
}

/* Ticks are read after the wall clock here, and before it at the start. So a delay between the two
 * makes quick readings lag, and never run ahead. */
static void take_sample(Clock *clock, uint64_t wall_ns) {
  clock->sample_ticks = ticks();
  clock->sample = (BraidTraceMark){wall_ns, braid__thread_cpu_ns()};
  bool has_rate = wall_ns - clock->first_ns > RATE_NS && clock->sample_ticks > clock->first_ticks;
  clock->quick_ticks = 0;
  if (!has_rate)
    return;
  clock->ns_per_tick =
      (double)(wall_ns - clock->first_ns) / (double)(clock->sample_ticks - clock->first_ticks);
  clock->quick_ticks = (uint64_t)(SAMPLE_NS / clock->ns_per_tick);
}

void braid__clock_start(Clock *clock, uint64_t origin_ns) {
  *clock = (Clock){origin_ns, .first_ticks = ticks()};
  clock->first_ns = braid__wall_ns() - origin_ns;
  take_sample(clock, clock->first_ns);
}

static BraidTraceMark advance_to(Clock *clock, uint64_t wall_ns) {
  wall_ns = BRAID_MAX(wall_ns, clock->last.wall_ns + 1);
  uint64_t cpu_ns = clock->sample.cpu_ns + (wall_ns - clock->sample.wall_ns);
  return clock->last = (BraidTraceMark){wall_ns, BRAID_MAX(cpu_ns, clock->last.cpu_ns)};
}

BraidTraceMark braid__clock_read(Clock *clock) {
  uint64_t wall_ns = braid__wall_ns() - clock->origin_ns;
  if (wall_ns - clock->sample.wall_ns >= SAMPLE_NS)
    take_sample(clock, wall_ns);
  return advance_to(clock, wall_ns);
}

/* Ticks that went backwards, as on another processor, wrap round and count as many. */
BraidTraceMark braid__clock_read_quickly(Clock *clock) {
  uint64_t elapsed = ticks() - clock->sample_ticks;
  if (elapsed >= clock->quick_ticks)
    return braid__clock_read(clock);
  return advance_to(clock, clock->sample.wall_ns +
                               (uint64_t)(int64_t)((double)(int64_t)elapsed * clock->ns_per_tick));
}
