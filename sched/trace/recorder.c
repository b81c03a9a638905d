/* Lanes, and the JSON that every event shares. */
#include "trace/recorder.h"

#include "braid/scheduler.h"
#include "support/os.h"
#include "support/put.h"
#include "trace/events.h"

#include <stdio.h>

enum {
  /* A lane's buffer goes to the sink at this size. Larger takes the lock less often; smaller stays
   * in the cache. */
  FLUSH_BYTES = 128 << 10,
  /* Ids that a lane takes from the trace at once. */
  ID_BLOCK = 1024,
};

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

static void flush_within(BraidTrace *trace, Lane *lane, uint64_t max_bytes) {
  braid__critical_enter(&trace->lock);
  if (trace->written_bytes + lane->buffer.length <= max_bytes)
    braid__trace_write(trace, lane->buffer.data, lane->buffer.length);
  else
    trace->dropped_events += lane->buffered_events;
  atomic_store_explicit(&lane->whole, 0, memory_order_relaxed);
  braid__critical_leave(&trace->lock);
  lane->buffer.length = 0;
  lane->buffered_events = 0;
}

static void flush(BraidTrace *trace, Lane *lane) {
  flush_within(trace, lane, trace->options.max_bytes);
}

/* jemalloc is the program's choice, not the library's, so it may be absent. */
__attribute__((weak)) int mallctl(const char *name, void *old, size_t *old_size, void *new_value,
                                  size_t new_size);

static const uint64_t *jemalloc_counter(const char *name) {
  const uint64_t *counter = NULL;
  size_t size = sizeof counter;
  return mallctl && mallctl(name, (void *)&counter, &size, NULL, 0) == 0 ? counter : NULL;
}

/* Returns where to put text, with room for `bytes` of strings and for a few keys and numbers. */
BRAID_PUT_INLINE char *open_text(Text *text, size_t bytes) {
  enum { FIXED_ROOM = 128 };
  return braid__text_reserve(text, FIXED_ROOM + BRAID_WIDEST_ESCAPE * bytes);
}

BRAID_PUT_INLINE void close_text(Text *text, const char *end) {
  text->length = (size_t)(end - text->data);
}

BRAID_PUT_INLINE void add_arg(Text *text, bool is_first, const BraidTraceArg *arg) {
  size_t key_length = strlen(arg->key);
  char *out = open_text(text, key_length + (arg->text ? arg->length : 0));
  *out = ',';
  out = braid__put(braid__put_quoted(out + !is_first, arg->key, key_length), ":");
  if (arg->text)
    out = braid__put_quoted(out, arg->text, arg->length);
  else if (arg->number < 0)
    out = braid__put_decimal(braid__put(out, "-"), -(uint64_t)arg->number);
  else
    out = braid__put_decimal(out, (uint64_t)arg->number);
  close_text(text, out);
}

/* Adds the last member of an event, and closes the event. */
static void add_args(Text *text, const BraidTraceArg *args, size_t num_args) {
  braid__text_puts(text, ",\"args\":{");
  for (size_t i = 0; i < num_args; i++)
    add_arg(text, i == 0, &args[i]);
  braid__text_puts(text, "}}");
}

/* Viewers take the thread whose "tid" is the "pid" for the main one, and that is worker 0. */
enum { PID = 0 };

/* Writes `before`, and then an event that describes the file or a thread. */
static void write_metadata(BraidTrace *trace, const char *before, const char *name, unsigned tid,
                           BraidTraceArg arg) {
  Text text = {0};
  braid__text_puts(&text, before);
  braid__json_begin(&text, NULL, '{');
  braid__json_add_word(&text, "ph", "M");
  braid__json_add_word(&text, "name", name);
  braid__json_add_unsigned(&text, "pid", PID);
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
  lane->ids_length =
      (size_t)snprintf(lane->ids, sizeof lane->ids, ",\"pid\":%d,\"tid\":%u", PID, tid);
  lane->allocated = jemalloc_counter("thread.allocatedp");
  lane->deallocated = jemalloc_counter("thread.deallocatedp");
  braid__clock_start(&lane->clock, trace->origin_ns);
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
  return braid__clock_read(&braid__trace_lane(trace)->clock);
}

BraidTraceMark braid__trace_quick_mark(BraidTrace *trace) {
  return braid__clock_read_quickly(&braid__trace_lane(trace)->clock);
}

/* An event brings its own comma, since any buffer may follow any other in the file. */
void braid__event_begin(Lane *lane, char phase, const char *category, const char *name,
                        size_t name_length, uint64_t wall_ns) {
  size_t category_length = strlen(category);
  char *out = braid__put(open_text(&lane->buffer, category_length + name_length), ",\n{\"ph\":\"");
  *out++ = phase;
  out = braid__put_quoted(braid__put(out, "\",\"cat\":"), category, category_length);
  out = braid__put_quoted(braid__put(out, ",\"name\":"), name, name_length);
  memcpy(out, lane->ids, sizeof lane->ids); /* a copy of fixed size needs no call */
  out = braid__put(out + lane->ids_length, ",\"ts\":");
  close_text(&lane->buffer, braid__put_thousandths(out, wall_ns));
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
  char *out = braid__put_thousandths(braid__put(open_text(&lane->buffer, 0), ",\"dur\":"), wall);
  out = braid__put(out, ",\"tdur\":");
  close_text(&lane->buffer,
             braid__put_thousandths(out, BRAID_MIN(end.cpu_ns - start.cpu_ns, wall)));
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

void braid_trace_span(BraidTrace *trace, BraidTraceMark start, BraidTraceMark end,
                      const BraidTraceSpan *span) {
  Lane *lane = braid__trace_lane(trace);
  make_room(trace, lane, span);
  braid__event_span(lane, start, end, span);
  count_event(trace, lane);
  if (BRAID_UNLIKELY(end.wall_ns >= lane->next_counters_ns))
    braid__trace_counters(trace, end.wall_ns);
}

void braid__trace_span_now(BraidTrace *trace, BraidTraceMark start, BraidTraceMark end,
                           const BraidTraceSpan *span) {
  Lane *lane = braid__trace_lane(trace);
  flush(trace, lane);
  braid_trace_span(trace, start, end, span);
  flush_within(trace, lane, UINT64_MAX);
}

void braid_trace_fold(BraidTrace *trace) {
  _Atomic(uint64_t) *count = &braid__trace_lane(trace)->folded_spans;
  atomic_store_explicit(count, atomic_load_explicit(count, memory_order_relaxed) + 1,
                        memory_order_relaxed);
}

uint64_t braid__trace_count_tiny_op(BraidTrace *trace) {
  return ++braid__trace_lane(trace)->tiny_ops;
}

void braid_trace_note(BraidTrace *trace, BraidTraceArg fact) {
  braid__critical_enter(&trace->lock);
  add_arg(&trace->notes, trace->notes.length == 0, &fact);
  braid__critical_leave(&trace->lock);
}

void braid__trace_facts_now(BraidTrace *trace) {
  Lane *lane = braid__trace_lane(trace);
  Text text = {0};
  braid__critical_enter(&trace->lock);
  braid__text_printf(
      &text, ",\n{\"ph\":\"M\",\"name\":\"braid_facts\"%s,\"ts\":0,\"args\":{\"facts\":{%s}}}",
      lane->ids, braid__text_string(&trace->notes));
  braid__trace_write(trace, text.data, text.length);
  braid__critical_leave(&trace->lock);
  free(text.data);
}

BraidTrace *braid_trace_open(const BraidTraceOptions *options) {
  BraidTrace *trace = BRAID_NEW(BraidTrace);
  trace->options = BRAID_OR_ZERO(options);
  if (!trace->options.max_bytes)
    trace->options.max_bytes = DEFAULT_MAX_BYTES;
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
