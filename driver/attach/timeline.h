/* What the trace of an attached process says besides its runs: which compile it is, and the time
 * around the passes. The caller keeps two threads from calling these at once. */
#ifndef BRAID_DRIVER_ATTACH_TIMELINE_H
#define BRAID_DRIVER_ATTACH_TIMELINE_H

#include "braid/ir.h"
#include "braid/scheduler.h"
#include "braid/trace.h"

#include <pthread.h>

typedef struct Timeline {
  BraidTrace *trace;    /* null if there is none; then every call does nothing */
  unsigned num_running; /* pass managers, on any thread; the time is outside them while it is 0 */
  BraidTraceMark outside_since;
  pthread_t thread; /* that took the mark */
  bool has_run, is_named;
} Timeline;

void braid__timeline_begin(Timeline *timeline, const BraidScheduler *scheduler,
                           uint64_t started_ns);
void braid__timeline_end(Timeline *timeline);

void braid__timeline_begin_passes(Timeline *timeline, MlirOperation op);
void braid__timeline_end_passes(Timeline *timeline);

#endif
