/* The recorder's insides, shared with the events that the scheduler writes. */
#ifndef BRAID_TRACE_RECORDER_H
#define BRAID_TRACE_RECORDER_H

#include "braid/trace.h"
#include "support/text.h"

#include <pthread.h>
#include <stdatomic.h>

/* One thread's part of a trace. Only that thread writes it. */
typedef struct Lane {
  _Alignas(BRAID_CACHE_LINE) Text buffer;
  uint64_t buffered_events;
  uint64_t folded_spans;
  char ids[32]; /* the "pid" and "tid" fields, ready to copy */
  size_t ids_length;
  uint64_t last_wall_ns, last_cpu_ns;
  BraidTraceMark cpu_sample; /* the last real reading of the CPU clock */
  uint64_t next_id, end_id;
  uint64_t next_counters_ns;
  const uint64_t *allocated, *deallocated; /* jemalloc's counts for this thread, or null */

  /* This thread's terms of the counters, which any thread may sum. */
  _Alignas(BRAID_CACHE_LINE) _Atomic(int64_t) ready_tasks;
  _Atomic(int64_t) heap_bytes;

  /* Constant. */
  uint64_t thread;
  struct Lane *next;
} Lane;

struct BraidTrace {
  /* Constant. */
  BraidTraceOptions options;
  uint64_t serial; /* tells this trace from an earlier one at the same address */
  uint64_t origin_ns;

  _Atomic(Lane *) lanes;
  _Atomic(uint64_t) next_id;
  atomic_uint other_threads;

  pthread_mutex_t lock; /* guards the sink and what follows */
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

#endif
