#include "attach/timeline.h"

#include "common.h"
#include "support/problem.h"

static void note_text(BraidTrace *trace, const char *key, MlirStringRef text) {
  braid_trace_note(trace, (BraidTraceArg){key, text.data, text.length, 0});
}

void braid__timeline_begin(Timeline *timeline, const BraidScheduler *scheduler,
                           uint64_t started_ns) {
  *timeline = (Timeline){braid_scheduler_trace(scheduler), .thread = pthread_self()};
  if (!timeline->trace)
    return;
  note_text(timeline->trace, "program", braid__ref(braid__program_name()));
  braid_trace_note(timeline->trace,
                   (BraidTraceArg){.key = "started_us", .number = (int64_t)(started_ns / 1000)});
}

static bool is_shown(const Timeline *timeline) {
  return timeline->trace && pthread_equal(timeline->thread, pthread_self());
}

static void record_outside(const Timeline *timeline, const char *name) {
  if (is_shown(timeline))
    braid_trace_span(timeline->trace, timeline->outside_since, braid_trace_mark(timeline->trace),
                     &(BraidTraceSpan){"phase", name, strlen(name), NULL, 0});
}

void braid__timeline_end(Timeline *timeline) {
  record_outside(timeline, timeline->has_run ? "after MLIR's passes" : "outside MLIR's passes");
}

/* A front end gives the module the location of its source file. */
void braid__timeline_begin_passes(Timeline *timeline, MlirOperation op) {
  MlirLocation location = mlirOperationGetLocation(op);
  while (mlirLocationIsAFused(location) && mlirLocationFusedGetNumLocations(location) == 1)
    mlirLocationFusedGetLocations(location, &location);
  if (timeline->trace && !timeline->is_named && mlirLocationIsAFileLineColRange(location)) {
    timeline->is_named = true;
    note_text(timeline->trace, "file",
              mlirIdentifierStr(mlirLocationFileLineColRangeGetFilename(location)));
  }
  record_outside(timeline, timeline->has_run ? "between MLIR's passes" : "before MLIR's passes");
}

void braid__timeline_end_passes(Timeline *timeline) {
  if (!is_shown(timeline))
    return;
  timeline->has_run = true;
  timeline->outside_since = braid_trace_mark(timeline->trace);
}
