#include "attach/timeline.h"

#include "common.h"
#include "support/problem.h"
#include "trace/events.h"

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
  braid__trace_facts_now(timeline->trace);
}

/* The first and last stretches outlast a kill and the trace's limit, since a build is ranked by
 * them. Those in between may be very many. */
static void record_outside(const Timeline *timeline, const char *name, bool is_between) {
  BraidTraceMark start = timeline->outside_since, end = braid_trace_mark(timeline->trace);
  if (!pthread_equal(timeline->thread, pthread_self()))
    start.cpu_ns = end.cpu_ns;
  (is_between ? braid_trace_span : braid__trace_span_now)(
      timeline->trace, start, end, &(BraidTraceSpan){"phase", name, strlen(name), NULL, 0});
}

void braid__timeline_end(Timeline *timeline) {
  if (timeline->trace)
    record_outside(timeline, timeline->has_run ? "after MLIR's passes" : "outside MLIR's passes",
                   false);
}

/* A front end gives the module the location of its source file. */
void braid__timeline_begin_passes(Timeline *timeline, MlirOperation op) {
  if (!timeline->trace)
    return;
  if (timeline->num_running++ == 0)
    record_outside(timeline, timeline->has_run ? "between MLIR's passes" : "before MLIR's passes",
                   timeline->has_run);
  MlirLocation location = mlirOperationGetLocation(op);
  while (mlirLocationIsAFused(location) && mlirLocationFusedGetNumLocations(location) == 1)
    mlirLocationFusedGetLocations(location, &location);
  if (!timeline->is_named && mlirLocationIsAFileLineColRange(location)) {
    timeline->is_named = true;
    note_text(timeline->trace, "file",
              mlirIdentifierStr(mlirLocationFileLineColRangeGetFilename(location)));
    braid__trace_facts_now(timeline->trace);
  }
}

void braid__timeline_end_passes(Timeline *timeline) {
  if (!timeline->trace || --timeline->num_running > 0)
    return;
  timeline->has_run = true;
  timeline->thread = pthread_self();
  timeline->outside_since = braid_trace_mark(timeline->trace);
}
