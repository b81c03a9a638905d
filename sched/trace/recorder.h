/* The recorder's insides, shared with the events that the scheduler writes. */
#ifndef BRAID_TRACE_RECORDER_H
#define BRAID_TRACE_RECORDER_H

#include "braid/trace.h"
#include "support/critical.h"
#include "support/json_writer.h"
#include "trace/clock.h"
#include "trace/events.h"

#include <stdatomic.h>

enum {
  /* A lane always has this much room for an event. Only a span can need more. */
  EVENT_ROOM = 32 << 10,
  /* An interrupted trace shows this many of a thread's unfinished spans, outermost first. */
  MAX_UNFINISHED = 64,
  DEFAULT_MAX_BYTES = 1 << 30,
};

typedef struct Unfinished {
  _Atomic(uint64_t) start_ns; /* 0 if the place is free */
  SpanNames names;
} Unfinished;

/* One thread's part of a trace. Only that thread writes it. */
typedef struct Lane {
  _Alignas(BRAID_CACHE_LINE) Text buffer;
  atomic_size_t whole; /* the bytes of `buffer` that are whole events */
  uint64_t buffered_events, tiny_ops;
  _Atomic(uint64_t) folded_spans, counts[NUM_COUNTS];
  char ids[32]; /* the "pid" and "tid" fields, ready to copy */
  size_t ids_length;
  Clock clock;
  uint64_t next_id, end_id;
  uint64_t next_counters_ns;
  const uint64_t *allocated, *deallocated; /* jemalloc's counts for this thread, or null */
  size_t num_unfinished;
  Unfinished unfinished[MAX_UNFINISHED];

  /* This thread's terms of the counters, which any thread may sum. */
  _Alignas(BRAID_CACHE_LINE) _Atomic(int64_t) ready_tasks;
  _Atomic(int64_t) heap_bytes;

  /* Constant. */
  uint64_t thread;
  unsigned tid;
  struct Lane *next;
} Lane;

struct BraidTrace {
  /* Constant. */
  BraidTraceOptions options;
  uint64_t serial; /* tells this trace from an earlier one at the same address */
  uint64_t origin_ns;
  bool is_simulated;

  _Atomic(Lane *) lanes;
  _Atomic(uint64_t) next_id;
  atomic_uint other_threads;

  Critical lock; /* guards the sink, the emptying and moving of buffers, and what follows */
  uint64_t written_bytes, dropped_events;
  bool failed;
  Text notes;
};

/* Returns the calling thread's lane, which is created on first use. */
Lane *braid__trace_lane(BraidTrace *trace);

/* An event is written as: begin, any further fields, end. */
void braid__event_begin(Lane *lane, char phase, const char *category, const char *name,
                        size_t name_length, uint64_t wall_ns);
void braid__event_end(BraidTrace *trace, Lane *lane, const BraidTraceArg *args, size_t num_args);

/* Adds a whole span to the buffer, and does no more. */
void braid__event_span(Lane *lane, BraidTraceMark start, BraidTraceMark end,
                       const BraidTraceSpan *span);

/* These need the lock, and allocate nothing. The tail ends the file; it
 * returns whether the sink took everything. */
void braid__trace_write(BraidTrace *trace, const char *bytes, size_t length);
bool braid__trace_write_tail(BraidTrace *trace, bool is_interrupted);

#endif
