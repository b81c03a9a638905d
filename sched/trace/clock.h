/* One thread's clocks. Readings only ever advance, and no two wall times are equal.
 *
 * The CPU clock is a system call, so it is only sampled, and the thread is taken to have been
 * running since. The wall clock stalls the processor for as long as a small pass takes. So a quick
 * reading adds the processor's ticks to the last sample instead, at the rate seen so far. It may
 * lag by some tens of nanoseconds, and so says nothing about the order of two threads' events. */
#ifndef BRAID_TRACE_CLOCK_H
#define BRAID_TRACE_CLOCK_H

#include "braid/trace.h"

typedef struct Clock {
  uint64_t origin_ns;
  uint64_t first_ns, first_ticks;
  BraidTraceMark sample, last;
  uint64_t sample_ticks;
  uint64_t quick_ticks; /* how long after the sample a reading may be quick */
  double ns_per_tick;
} Clock;

/* Wall times will count from `origin_ns`. */
void braid__clock_start(Clock *clock, uint64_t origin_ns);

BraidTraceMark braid__clock_read(Clock *clock);
BraidTraceMark braid__clock_read_quickly(Clock *clock);

#endif
