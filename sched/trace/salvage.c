/* Finishing a trace from a signal handler, while other threads go on recording.
 *
 * The handler takes the trace's lock and keeps it. A lane's buffer is emptied or moved only under
 * that lock, so the whole events at its start then stay as they are.
 *
 * A span is recorded when it ends, which would leave out just the pass that was too slow or that
 * crashed. So each lane lists its unfinished spans. The handler reads that list before and after it
 * reads how much of the buffer is whole, and keeps the spans that it saw both times. Those were
 * open throughout, and so none is in the buffer too, and each encloses whatever began after it. */
#include "trace/recorder.h"

#include "support/os.h"

/* Longer names are cut, so that an event fits the room that was set aside for it. */
enum { MAX_NAME = 1024 };

void braid__trace_begin_span(BraidTrace *trace, BraidTraceMark start, const SpanNames *names) {
  Lane *lane = braid__trace_lane(trace);
  if (lane->num_unfinished++ >= MAX_UNFINISHED)
    return;
  Unfinished *span = &lane->unfinished[lane->num_unfinished - 1];
  span->names = *names;
  /* Release: a handler that sees the span sees its names. */
  atomic_store_explicit(&span->start_ns, start.wall_ns, memory_order_release);
}

void braid__trace_end_span(BraidTrace *trace) {
  Lane *lane = braid__trace_lane(trace);
  assert(lane->num_unfinished > 0);
  /* Relaxed: the release of `whole` orders this before the span's own event. */
  if (--lane->num_unfinished < MAX_UNFINISHED)
    atomic_store_explicit(&lane->unfinished[lane->num_unfinished].start_ns, 0,
                          memory_order_relaxed);
}

static BraidTraceArg clipped(BraidTraceArg arg) {
  arg.length = BRAID_MIN(arg.length, MAX_NAME);
  return arg;
}

static void write_unfinished(BraidTrace *trace, const Lane *lane, uint64_t start_ns,
                             uint64_t end_ns, const SpanNames *names) {
  static char room[EVENT_ROOM];
  static Lane scratch;
  scratch.buffer = (Text){room, 0, sizeof room};
  scratch.ids_length = lane->ids_length;
  memcpy(scratch.ids, lane->ids, sizeof scratch.ids);
  BraidTraceArg args[] = {{.key = "unfinished", .number = 1},
                          clipped(names->args[0]),
                          clipped(names->args[1]),
                          clipped(names->args[2])};
  braid__event_span(&scratch, (BraidTraceMark){start_ns, 0}, (BraidTraceMark){end_ns, 0},
                    &(BraidTraceSpan){names->category, names->name,
                                      BRAID_MIN(names->name_length, MAX_NAME), args,
                                      1 + names->num_args});
  braid__trace_write(trace, room, scratch.buffer.length);
}

/* Names that are being overwritten may be copied, but are then not used. */
__attribute__((no_sanitize("thread"))) static void salvage_lane(BraidTrace *trace, Lane *lane) {
  static SpanNames names[MAX_UNFINISHED];
  uint64_t starts[MAX_UNFINISHED];
  size_t count = 0;
  for (; count < MAX_UNFINISHED; count++) {
    if (!(starts[count] = atomic_load(&lane->unfinished[count].start_ns)))
      break;
    names[count] = lane->unfinished[count].names;
  }
  size_t whole = atomic_load(&lane->whole);
  uint64_t end_ns = braid__wall_ns() - trace->origin_ns;
  while (count > 0 && starts[count - 1] != atomic_load(&lane->unfinished[count - 1].start_ns))
    count--;

  braid__trace_write(trace, lane->buffer.data, whole);
  while (count-- > 0)
    write_unfinished(trace, lane, starts[count], ++end_ns, &names[count]);
}

bool braid_trace_salvage(BraidTrace *trace) {
  braid__critical_enter(&trace->lock);
  for (Lane *lane = atomic_load(&trace->lanes); lane; lane = lane->next)
    salvage_lane(trace, lane);
  return braid__trace_write_tail(trace, true);
}
