/* What the scheduler records: enough to rebuild the task graph. Each call writes to the calling
 * thread's lane. */
#ifndef BRAID_TRACE_EVENTS_H
#define BRAID_TRACE_EVENTS_H

#include "braid/policy.h"
#include "braid/trace.h"
#include "trace/counts.h"

/* Must be a new thread's first use of the trace. */
void braid__trace_name_worker(BraidTrace *trace, unsigned worker);

/* Returns the first of `count` consecutive ids, for tasks or groups. */
uint64_t braid__trace_new_ids(BraidTrace *trace, size_t count);

void braid__trace_spawn(BraidTrace *trace, BraidTask *task, int worker);
void braid__trace_edge(BraidTrace *trace, uint64_t before, uint64_t after);

/* Calls the task's function inside a span. */
void braid__trace_run_task(BraidTrace *trace, BraidTask *task, int worker);

BraidTraceMark braid__trace_begin_join(BraidTrace *trace, const BraidGroup *group);
void braid__trace_end_join(BraidTrace *trace, BraidTraceMark start, const BraidGroup *group);
void braid__trace_sleep(BraidTrace *trace, BraidTraceMark start);

/* The first adds one. Each thread's counts are written when the trace ends. */
void braid__trace_count(BraidTrace *trace, WorkerCount count);
void braid__trace_queue_depth(BraidTrace *trace, uint64_t depth);

/* What is known of a span when it begins. */
typedef struct SpanNames {
  const char *category, *name;
  size_t name_length;
  BraidTraceArg args[2];
  size_t num_args;
} SpanNames;

/* Between these two, braid_trace_salvage would record the span as unfinished. End it just before
 * recording it; the names must last until then. */
void braid__trace_begin_span(BraidTrace *trace, BraidTraceMark start, const SpanNames *names);
void braid__trace_end_span(BraidTrace *trace);

/* Samples the ready tasks and the heap. */
void braid__trace_counters(BraidTrace *trace, uint64_t wall_ns);

#endif
