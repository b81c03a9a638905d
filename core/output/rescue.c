#include "output/rescue.h"

#include "strand/transcript.h"

#include <time.h>

/* The lock's holder may be blocked for good: on a pipe, or on a lock that a crash left held. The
 * list is whole wherever it can block, so the rescue then goes on, and at worst repeats one text.
 */
enum { PATIENCE_SECONDS = 1 };

static bool try_lock(Sink *sink) {
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec += PATIENCE_SECONDS;
  return pthread_mutex_timedlock(&sink->lock, &deadline) == 0;
}

static BRAID_THREAD_LOCAL bool has_lock, has_finished;

bool braid__rescue_begin(Sink *sink) {
  if (!braid__sink_close(sink))
    return braid__sink_is_rescuer();
  unsigned progress;
  do
    progress = braid__sink_progress();
  while (!(has_lock = try_lock(sink)) && progress != braid__sink_progress());
  sink->state = SINK_SEIZED;
  return true;
}

/* A task's own texts are older than those of the tasks that it is waiting for. */
static bool comes_before(const Path *a, const Path *b) {
  for (size_t i = 0; i < a->count && i < b->count; i++)
    if (a->items[i] != b->items[i])
      return a->items[i] < b->items[i];
  return a->count < b->count;
}

/* Takes `count` texts from the front of `*list`, and returns them in order. The sort is stable, and
 * unlike qsort it does not allocate. */
static WaitingText *take_sorted(WaitingText **list, size_t count) {
  if (count == 1) {
    WaitingText *only = *list;
    *list = only->newer;
    only->newer = NULL;
    return only;
  }
  WaitingText *left = take_sorted(list, count / 2), *right = take_sorted(list, count - count / 2);
  WaitingText *first = NULL, **end = &first;
  while (left && right) {
    WaitingText **next = comes_before(&right->path, &left->path) ? &right : &left;
    *end = *next;
    end = &(*next)->newer;
    *next = *end;
  }
  *end = left ? left : right;
  return first;
}

static void sort(Sink *sink) {
  size_t count = 0;
  for (const WaitingText *text = sink->oldest; text; text = text->newer)
    count++;
  WaitingText *list = sink->oldest;
  sink->oldest = count ? take_sorted(&list, count) : NULL;
  sink->newest = NULL;
  for (WaitingText *text = sink->oldest; text; text = text->newer) {
    text->older = sink->newest;
    sink->newest = text;
  }
}

static bool is_of_mlir_loop(const Handover *handover) {
  return handover->opens_task_scopes && !handover->sequence;
}

/* A task of one of MLIR's loops works for the pass that started it, unless it is in a pass itself.
 */
static const Position *position_of_caller(void) {
  const Strand *strand = braid__strand();
  while (strand && strand->transcript && is_of_mlir_loop(strand->collector) &&
         strand->activity == strand->collector->parent.activity)
    strand = &strand->collector->parent;
  return strand && strand->transcript ? &strand->position : NULL;
}

static bool lies_within(const Path *path, const Position *position) {
  if (!position || path->count < position->depth)
    return false;
  for (; position->depth > 0; position = position->outer)
    if (path->items[position->depth - 1] != position->index)
      return false;
  return true;
}

/* Writes the texts that lie within the position, or the others. Returns whether any went to
 * standard error. */
static bool write_some(Sink *sink, const Position *position, bool within) {
  bool has_printed = false;
  for (WaitingText *text = sink->oldest; text; text = text->newer)
    if (lies_within(&text->path, position) == within) {
      braid__sink_deliver(sink, text, BRAID_TURN_RESCUE);
      has_printed |= text->writer.data == stderr;
    }
  return has_printed;
}

void braid__rescue_finish(Sink *sink, bool blames_caller) {
  static const char again[] = "// The last output for the op that is to blame, again:\n";
  if (has_finished)
    return;
  has_finished = true;
  sort(sink);
  const Position *guilty = blames_caller ? position_of_caller() : NULL;
  bool is_buried = write_some(sink, guilty, false);
  if (write_some(sink, guilty, true) || !is_buried || sink->tail.length == 0 ||
      !lies_within(&sink->tail_path, guilty))
    return;
  braid__write_dump(braid__ref(again), BRAID_TURN_RESCUE, stderr);
  braid__write_dump(braid__text_ref(&sink->tail), BRAID_TURN_RESCUE, stderr);
}

void braid__rescue_let_others_go(Sink *sink) {
  if (!has_lock)
    return;
  has_lock = false;
  sink->state = SINK_SPENT;
  pthread_mutex_unlock(&sink->lock);
}
