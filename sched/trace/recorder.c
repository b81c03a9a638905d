/* Lanes, clocks, and the JSON that every event shares. */
#include "trace/recorder.h"

#include "braid/scheduler.h"
#include "support/os.h"
#include "support/sized.h"
#include "trace/events.h"

#include <stdio.h>

enum {
  /* A lane's buffer goes to the sink at this size. Larger takes the lock less often; smaller stays
   * in the cache. */
  FLUSH_BYTES = 128 << 10,
  /* Reading a thread's CPU clock is a system call. For this long after a reading the thread is
   * taken to have been running, which bounds the error of any CPU time. */
  CPU_SAMPLE_NS = 50000,
  /* Ids that a lane takes from the trace at once. */
  ID_BLOCK = 1024,
};
static const uint64_t default_max_bytes = UINT64_C(1) << 30;

static _Atomic(uint64_t) last_serial;
static BRAID_THREAD_LOCAL struct {
  uint64_t thread; /* never reused, unlike a pthread_t */
  uint64_t trace_serial;
  Lane *lane;
} cached;

void braid__trace_write(BraidTrace *trace, const char *bytes, size_t length) {
  trace->written_bytes += length;
  if (!trace->failed && length)
    trace->failed = !trace->options.write(trace->options.data, bytes, length);
}

static void flush(BraidTrace *trace, Lane *lane) {
  braid__critical_enter(&trace->lock);
  if (trace->written_bytes + lane->buffer.length <= trace->options.max_bytes)
    braid__trace_write(trace, lane->buffer.data, lane->buffer.length);
  else
    trace->dropped_events += lane->buffered_events;
  atomic_store_explicit(&lane->whole, 0, memory_order_relaxed);
  braid__critical_leave(&trace->lock);
  lane->buffer.length = 0;
  lane->buffered_events = 0;
}

/* jemalloc is the program's choice, not the library's, so it may be absent. */
__attribute__((weak)) int mallctl(const char *name, void *old, size_t *old_size, void *new_value,
                                  size_t new_size);

static const uint64_t *jemalloc_counter(const char *name) {
  const uint64_t *counter = NULL;
  size_t size = sizeof counter;
  return mallctl && mallctl(name, (void *)&counter, &size, NULL, 0) == 0 ? counter : NULL;
}

BRAID_JSON_INLINE void add_arg(Text *text, const BraidTraceArg *arg) {
  if (arg->text)
    braid__json_add_bytes(text, arg->key, arg->text, arg->length);
  else
    braid__json_add_signed(text, arg->key, arg->number);
}

/* Adds the last member of an event, and closes the event. */
static void add_args(Text *text, const BraidTraceArg *args, size_t num_args) {
  braid__json_add_later_key(text, "args");
  braid__text_puts(text, "{");
  for (size_t i = 0; i < num_args; i++)
    add_arg(text, &args[i]);
  braid__text_puts(text, "}}");
}

/* Writes `before`, and then an event that describes the file or a thread. */
static void write_metadata(BraidTrace *trace, const char *before, const char *name, unsigned tid,
                           BraidTraceArg arg) {
  Text text = {0};
  braid__text_puts(&text, before);
  braid__json_begin(&text, NULL, '{');
  braid__json_add_word(&text, "ph", "M");
  braid__json_add_word(&text, "name", name);
  braid__json_add_unsigned(&text, "pid", 1);
  braid__json_add_unsigned(&text, "tid", tid);
  braid__json_add_unsigned(&text, "ts", 0);
  add_args(&text, &arg, 1);
  braid__critical_enter(&trace->lock);
  braid__trace_write(trace, text.data, text.length);
  braid__critical_leave(&trace->lock);
  free(text.data);
}

static Lane *add_lane(BraidTrace *trace, unsigned tid) {
  if (!cached.thread)
    cached.thread = atomic_fetch_add(&last_serial, 1) + 1;
  Lane *lane = BRAID_NEW_ALIGNED(Lane, 1);
  lane->thread = cached.thread;
  lane->tid = tid;
  braid__text_reserve(&lane->buffer, FLUSH_BYTES + EVENT_ROOM);
  lane->ids_length = (size_t)snprintf(lane->ids, sizeof lane->ids, ",\"pid\":1,\"tid\":%u", tid);
  lane->allocated = jemalloc_counter("thread.allocatedp");
  lane->deallocated = jemalloc_counter("thread.deallocatedp");
  lane->cpu_sample = (BraidTraceMark){braid__wall_ns() - trace->origin_ns, braid__thread_cpu_ns()};
  lane->next = atomic_load(&trace->lanes);
  while (!atomic_compare_exchange_weak(&trace->lanes, &lane->next, lane)) {
  }

  bool is_worker = tid < BRAID_MAX_WORKERS;
  char *name = braid__format("%s %u", is_worker ? "worker" : "guest",
                             is_worker ? tid : tid - BRAID_MAX_WORKERS);
  write_metadata(trace, ",\n", "thread_name", tid, (BraidTraceArg){"name", name, strlen(name), 0});
  free(name);
  cached.trace_serial = trace->serial;
  return cached.lane = lane;
}

Lane *braid__trace_lane(BraidTrace *trace) {
  if (BRAID_LIKELY(cached.trace_serial == trace->serial))
    return cached.lane;
  for (Lane *lane = atomic_load(&trace->lanes); lane; lane = lane->next)
    if (lane->thread == cached.thread) {
      cached.trace_serial = trace->serial;
      return cached.lane = lane;
    }
  return add_lane(trace, BRAID_MAX_WORKERS + atomic_fetch_add(&trace->other_threads, 1));
}

void braid__trace_name_worker(BraidTrace *trace, unsigned worker) { add_lane(trace, worker); }

void braid__trace_act_as(BraidTrace *trace, unsigned worker) {
  Lane *lane = atomic_load(&trace->lanes);
  while (lane && lane->tid != worker)
    lane = lane->next;
  cached.trace_serial = trace->serial;
  cached.lane = lane ? lane : add_lane(trace, worker);
  cached.lane->next_counters_ns = UINT64_MAX;
  trace->is_simulated = true;
}

uint64_t braid__trace_new_ids(BraidTrace *trace, size_t count) {
  Lane *lane = braid__trace_lane(trace);
  if (lane->end_id - lane->next_id < count) {
    size_t block = BRAID_MAX(count, ID_BLOCK);
    lane->next_id = atomic_fetch_add_explicit(&trace->next_id, block, memory_order_relaxed);
    lane->end_id = lane->next_id + block;
  }
  lane->next_id += count;
  return lane->next_id - count;
}

BraidTraceMark braid_trace_mark(BraidTrace *trace) {
  Lane *lane = braid__trace_lane(trace);
  uint64_t wall = braid__wall_ns() - trace->origin_ns;
  lane->last_wall_ns = wall = BRAID_MAX(wall, lane->last_wall_ns + 1);
  if (wall - lane->cpu_sample.wall_ns > CPU_SAMPLE_NS)
    lane->cpu_sample = (BraidTraceMark){wall, braid__thread_cpu_ns()};
  uint64_t cpu = lane->cpu_sample.cpu_ns + (wall - lane->cpu_sample.wall_ns);
  lane->last_cpu_ns = BRAID_MAX(cpu, lane->last_cpu_ns);
  return (BraidTraceMark){wall, lane->last_cpu_ns};
}

/* An event brings its own comma, since any buffer may follow any other in the file. */
void braid__event_begin(Lane *lane, char phase, const char *category, const char *name,
                        size_t name_length, uint64_t wall_ns) {
  Text *text = &lane->buffer;
  char opening[] = ",\n{\"ph\":\"?\"";
  opening[sizeof opening - 3] = phase;
  braid__text_add(text, opening, sizeof opening - 1);
  braid__json_add_later_key(text, "cat");
  braid__json_quote(text, false, category, false);
  braid__json_add_later_key(text, "name");
  braid__json_escape(text, name, name_length);
  memcpy(braid__text_reserve(text, sizeof lane->ids), lane->ids, sizeof lane->ids); /* no call */
  text->length += lane->ids_length;
  braid__json_add_later_key(text, "ts");
  braid__json_thousandths(text, wall_ns);
}

static void count_event(BraidTrace *trace, Lane *lane) {
  /* Release: a handler that salvages the trace must see the bytes. */
  atomic_store_explicit(&lane->whole, lane->buffer.length, memory_order_release);
  lane->buffered_events++;
  if (lane->buffer.length >= FLUSH_BYTES)
    flush(trace, lane);
}

void braid__event_end(BraidTrace *trace, Lane *lane, const BraidTraceArg *args, size_t num_args) {
  add_args(&lane->buffer, args, num_args);
  count_event(trace, lane);
}

void braid__event_span(Lane *lane, BraidTraceMark start, BraidTraceMark end,
                       const BraidTraceSpan *span) {
  uint64_t wall = end.wall_ns - start.wall_ns;
  braid__event_begin(lane, 'X', span->category, span->name, span->name_length, start.wall_ns);
  braid__json_add_later_key(&lane->buffer, "dur");
  braid__json_thousandths(&lane->buffer, wall);
  braid__json_add_later_key(&lane->buffer, "tdur");
  braid__json_thousandths(&lane->buffer, BRAID_MIN(end.cpu_ns - start.cpu_ns, wall));
  add_args(&lane->buffer, span->args, span->num_args);
}

/* A byte of text may become six, and the rest of an event is short. */
static void make_room(BraidTrace *trace, Lane *lane, const BraidTraceSpan *span) {
  size_t needed = EVENT_ROOM / 2 + 6 * span->name_length;
  for (size_t i = 0; i < span->num_args; i++)
    needed += 6 * span->args[i].length;
  if (BRAID_LIKELY(needed <= EVENT_ROOM))
    return;
  braid__critical_enter(&trace->lock);
  braid__text_reserve(&lane->buffer, needed);
  braid__critical_leave(&trace->lock);
}

void braid_trace_span_sized(BraidTrace *trace, BraidTraceMark start, BraidTraceMark end,
                            const BraidTraceSpan *span, size_t size) {
  span = BRAID_VIEW_SIZED(BraidTraceSpan, span, size);
  Lane *lane = braid__trace_lane(trace);
  make_room(trace, lane, span);
  braid__event_span(lane, start, end, span);
  count_event(trace, lane);
  if (BRAID_UNLIKELY(end.wall_ns >= lane->next_counters_ns))
    braid__trace_counters(trace, end.wall_ns);
}

void braid_trace_fold(BraidTrace *trace) {
  _Atomic(uint64_t) *count = &braid__trace_lane(trace)->folded_spans;
  atomic_store_explicit(count, atomic_load_explicit(count, memory_order_relaxed) + 1,
                        memory_order_relaxed);
}

void braid_trace_note(BraidTrace *trace, BraidTraceArg fact) {
  braid__critical_enter(&trace->lock);
  add_arg(&trace->notes, &fact);
  braid__critical_leave(&trace->lock);
}

BraidTrace *braid_trace_open_sized(const BraidTraceOptions *options, size_t size) {
  BraidTrace *trace = BRAID_NEW(BraidTrace);
  trace->options = BRAID_READ_SIZED(BraidTraceOptions, options, size);
  if (!trace->options.max_bytes)
    trace->options.max_bytes = default_max_bytes;
  trace->serial = atomic_fetch_add(&last_serial, 1) + 1;
  trace->origin_ns = braid__wall_ns() - trace->options.elapsed_ns;
  atomic_init(&trace->next_id, 1);
  trace->lock = (Critical)BRAID_CRITICAL_INITIALIZER;
  /* The version is an event, as some viewers give up at an unknown key before "traceEvents". */
  write_metadata(trace, "{\"traceEvents\":[\n", "braid_trace", 0,
                 (BraidTraceArg){.key = "version", .number = BRAID_TRACE_VERSION});
  write_metadata(trace, ",\n", "process_name", 0,
                 (BraidTraceArg){"name", "braid", strlen("braid"), 0});
  add_lane(trace, 0);
  return trace;
}

static void write_counts(BraidTrace *trace, const Lane *lane) {
  char room[1024]; /* enough that the text never grows */
  Text text = {room, 0, sizeof room};
  braid__text_puts(&text, ",\n{\"ph\":\"M\",\"name\":\"braid_counts\",\"ts\":0");
  braid__text_add(&text, lane->ids, lane->ids_length);
  BraidTraceArg args[NUM_COUNTS];
  for (WorkerCount count = 0; count < NUM_COUNTS; count++)
    args[count] = (BraidTraceArg){
        braid__count_name(count),
        .number = (int64_t)atomic_load_explicit(&lane->counts[count], memory_order_relaxed)};
  add_args(&text, args, NUM_COUNTS);
  braid__trace_write(trace, text.data, text.length);
}

bool braid__trace_write_tail(BraidTrace *trace, bool is_interrupted) {
  static const char opening[] = "\n],\n\"displayTimeUnit\":\"ns\",\n\"otherData\":{";
  uint64_t folded = 0;
  for (Lane *lane = atomic_load(&trace->lanes); lane; lane = lane->next) {
    folded += atomic_load_explicit(&lane->folded_spans, memory_order_relaxed);
    if (!trace->is_simulated)
      write_counts(trace, lane);
  }
  char room[256]; /* enough that the text never grows */
  Text totals = {room, 0, sizeof room};
  if (is_interrupted) {
    braid__json_add_unsigned(&totals, "failed", 1);
    braid__json_add_unsigned(&totals, "interrupted", 1);
  }
  braid__json_add_unsigned(&totals, "version", BRAID_TRACE_VERSION);
  braid__json_add_unsigned(&totals, "dropped_events", trace->dropped_events);
  braid__json_add_unsigned(&totals, "folded_spans", folded);
  braid__text_puts(&totals, "}}\n");
  braid__trace_write(trace, opening, strlen(opening));
  braid__trace_write(trace, trace->notes.data, trace->notes.length);
  braid__trace_write(trace, ",", trace->notes.length > 0);
  braid__trace_write(trace, totals.data, totals.length);
  return !trace->failed;
}

bool braid_trace_close(BraidTrace *trace) {
  for (Lane *lane = atomic_load(&trace->lanes); lane; lane = lane->next)
    flush(trace, lane);
  bool written = braid__trace_write_tail(trace, false);
  for (Lane *lane = atomic_load(&trace->lanes), *next; lane; lane = next) {
    next = lane->next;
    free(lane->buffer.data);
    free(lane);
  }
  free(trace->notes.data);
  free(trace);
  return written;
}
