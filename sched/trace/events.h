/* What the scheduler records: enough to rebuild the task graph. Each call writes to the calling
 * thread's lane. */
#ifndef BRAID_TRACE_EVENTS_H
#define BRAID_TRACE_EVENTS_H

#include "braid/policy.h"
#include "braid/trace.h"
#include "trace/counts.h"

/* Must be a new thread's first use of the trace. */
void braid__trace_name_worker(BraidTrace *trace, unsigned worker);

/* For the one thread that writes a simulated trace: its events are now this worker's. Such a trace
 * has no counters and no counts. */
void braid__trace_act_as(BraidTrace *trace, unsigned worker);

/* Returns the first of `count` consecutive ids, for tasks or groups. */
uint64_t braid__trace_new_ids(BraidTrace *trace, size_t count);

void braid__trace_spawn(BraidTrace *trace, BraidTask *task);
void braid__trace_edge(BraidTrace *trace, uint64_t before, uint64_t after, uint64_t wall_ns);

/* One end of the arrow from a task's spawn ('s') to its start ('f'). Perfetto binds an arrow to the
 * span or instant that began last on the thread, even if that has ended. So spawns follow an
 * anchor.
 */
void braid__trace_flow(BraidTrace *trace, char phase, uint64_t id, uint64_t wall_ns);
void braid__trace_anchor(BraidTrace *trace, uint64_t wall_ns);

/* These go around a call of the task's function. */
BraidTraceMark braid__trace_begin_task(BraidTrace *trace, const BraidTask *task);
void braid__trace_end_task(BraidTrace *trace, BraidTraceMark start, const BraidTask *task);

/* Adds the arguments that say which task this is, at most TASK_IDENTITY_ARGS, and returns the end.
 */
enum { TASK_IDENTITY_ARGS = 6 };
BraidTraceArg *braid__trace_identify_task(BraidTraceArg *next, uint64_t key,
                                          const BraidTaskInfo *info);

BraidTraceMark braid__trace_begin_join(BraidTrace *trace, const BraidGroup *group);
void braid__trace_end_join(BraidTrace *trace, BraidTraceMark start, const BraidGroup *group);
void braid__trace_sleep(BraidTrace *trace, BraidTraceMark start);

/* The first adds one. Each thread's counts are written when the trace ends. */
void braid__trace_count(BraidTrace *trace, WorkerCount count);
void braid__trace_queue_depth(BraidTrace *trace, uint64_t depth);

/* Adds one to the calling thread's count of ops too small to trace in detail, and returns it. */
uint64_t braid__trace_count_tiny_op(BraidTrace *trace);

/* As braid_trace_mark, for a span within a task. trace/clock.h says what it gives up. */
BraidTraceMark braid__trace_quick_mark(BraidTrace *trace);

/* What is known of a span when it begins. */
typedef struct SpanNames {
  const char *category, *name;
  size_t name_length;
  BraidTraceArg args[3];
  size_t num_args;
} SpanNames;

/* Between these two, braid_trace_salvage would record the span as unfinished. End it just before
 * recording it; the names must last until then. */
void braid__trace_begin_span(BraidTrace *trace, BraidTraceMark start, const SpanNames *names);
void braid__trace_end_span(BraidTrace *trace);

/* These reach the file at once, and even beyond its limit: a span, and the facts so far. */
void braid__trace_span_now(BraidTrace *trace, BraidTraceMark start, BraidTraceMark end,
                           const BraidTraceSpan *span);
void braid__trace_facts_now(BraidTrace *trace);

/* Samples the ready tasks and the heap. */
void braid__trace_counters(BraidTrace *trace, uint64_t wall_ns);

#endif
