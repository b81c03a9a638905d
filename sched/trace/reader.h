/* Reads a trace as a stream, in constant memory, however its JSON is spelled. */
#ifndef BRAID_TRACE_READER_H
#define BRAID_TRACE_READER_H

#include "braid/scheduler.h"
#include "braid/trace.h"
#include "support/problem.h"
#include "trace/counts.h"

/* The version of a build's trace, which holds several processes. */
enum { BUILD_TRACE_VERSION = 2 };

/* A complete ("X") event. What the event lacks is "" or 0. Strings last for the callback only. */
typedef struct TraceSpan {
  const char *category, *name;
  const char *op, *symbol;
  const char *whole; /* of a pass on a module: why it was not split */
  uint64_t shards;   /* and if it was, into how many */
  const char *sizes; /* and how they were cut; docs/reference/traces.md has the form */
  /* Of serial work: the flag or the declarations that would spread it, or else why none would; and
   * the number of pieces that there would be, and the ops in the largest. */
  const char *split_by, *declare, *limit, *before;
  uint64_t children, largest_child;
  /* Of a pass: the ops in its op, that one included, or 0 if they were not counted. */
  uint64_t ops_before, ops_after;
  unsigned thread;
  uint64_t start_ns, duration_ns;
  uint64_t cpu_ns;
  uint64_t id, group, cost; /* of a task; a join has the group too */
  uint64_t key;             /* of a task, like the next */
  BraidTaskInfo task;
  bool is_shared, is_stolen, failed; /* a "stolen" task was spawned on another thread */
} TraceSpan;

/* Any callback may be null. Events come in the file's order, in which a span usually follows those
 * inside it. */
typedef struct TraceVisitor {
  void (*span)(void *data, const TraceSpan *span);
  void (*edge)(void *data, uint64_t before, uint64_t after);
  /* A key may come again, and then its last value holds. If "dropped_events" is not 0, the trace
   * lacks that many events. */
  void (*fact)(void *data, const BraidTraceArg *fact);
  void *data;
  void (*counts)(void *data, unsigned thread, const uint64_t counts[NUM_COUNTS]);
  void (*counter)(void *data, const char *name, uint64_t time_ns, uint64_t value);
  /* Comes before each event, of whatever kind, with the process that it and its facts belong to:
   * 0 unless the trace is a build's. */
  void (*event)(void *data, uint64_t process);
  bool takes_builds;
  bool takes_cut_off; /* such a trace ends with the facts "cut_off", "interrupted" and "failed" */
  bool *is_workflow;  /* may be null; it is set if the problem is that the file is in WfFormat */
} TraceVisitor;

/* "-" is standard input. A problem names the file, and what was visited until then should be
 * discarded. */
BRAID_MUST_USE Problem braid__trace_read(const char *path, const TraceVisitor *visitor);

#endif
