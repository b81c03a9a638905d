/* The event recorder. It writes Chrome trace JSON, which Perfetto opens; docs/reference/traces.md
 * has the format.
 *
 * Each thread formats its events into a buffer of its own and hands the buffer to the sink when it
 * is full, so memory stays bounded however long the run. Unless a function says otherwise, any
 * number of threads may call it at once. */
#ifndef BRAID_TRACE_H
#define BRAID_TRACE_H

#include "braid/version.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct BraidTrace BraidTrace;

enum { BRAID_TRACE_VERSION = 1 };

typedef struct BraidTraceOptions {
  /* Receives the file, piece by piece, from one thread at a time. Returns false on failure. */
  bool (*write)(void *data, const char *bytes, size_t length);
  void *data;
  /* Events beyond this many bytes are dropped, and counted in the file. Default 1 GiB. */
  uint64_t max_bytes;
  /* How long the program had already been running, in nanoseconds. Timestamps include it. */
  uint64_t elapsed_ns;
} BraidTraceOptions;

/* A moment on one thread: nanoseconds since the trace's origin, and of that thread's CPU time. */
typedef struct BraidTraceMark {
  uint64_t wall_ns, cpu_ns;
} BraidTraceMark;

/* One entry of an event's "args": `text` if that is not null, else `number`. Text may hold any
 * bytes; those that are not UTF-8 are written as U+FFFD. */
typedef struct BraidTraceArg {
  const char *key; /* needs no escaping */
  const char *text;
  size_t length;
  int64_t number;
} BraidTraceArg;

typedef struct BraidTraceSpan {
  const char *category; /* needs no escaping */
  const char *name;
  size_t name_length;
  const BraidTraceArg *args;
  size_t num_args;
} BraidTraceSpan;

/* The calling thread becomes thread 0 of the trace. */
BraidTrace *braid_trace_open(const BraidTraceOptions *options);

/* Writes what is left and frees the trace, once no other thread uses it. Returns false if the sink
 * ever failed. */
bool braid_trace_close(BraidTrace *trace);

/* Completes the file in place of braid_trace_close, when the process is about to end. Tasks,
 * joins, passes and phases that are under way are recorded up to now. Other threads may be
 * recording; they stop for good when they next need the sink. Safe in a signal handler, if the sink
 * is. */
bool braid_trace_salvage(BraidTrace *trace);

/* Each mark on a thread is later than the one before, so spans that nest never share an edge. */
BraidTraceMark braid_trace_mark(BraidTrace *trace);

/* Records a span between two marks of the calling thread. */
void braid_trace_span(BraidTrace *trace, BraidTraceMark start, BraidTraceMark end,
                      const BraidTraceSpan *span);

/* Counts a span that was too short to be worth recording; the file states the total. */
void braid_trace_fold(BraidTrace *trace);

/* Adds a fact about the whole run to the file's "otherData". Give each key once. */
void braid_trace_note(BraidTrace *trace, BraidTraceArg fact);

#ifdef __cplusplus
}
#endif
#endif
