#include "output/rescue.h"

#include "bridge/diagnostics.h"
#include "runtime/task_local.h"

#include <time.h>

/* The lock's holder may be blocked for good: on a pipe, or on a lock that a crash left held. The
 * tree is whole wherever it can block, so the rescue then goes on, and at worst repeats one text.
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

static Position *first_of(Sequence *sequence) { return sequence ? sequence->positions : NULL; }

/* A position's own entries come before those of the sequences that it has opened. This does not
 * recurse, since pipelines nest deeply and a handler's stack is small. */
static Position *next_in_order(Position *position) {
  if (!TAILQ_EMPTY(&position->inner))
    return first_of(TAILQ_FIRST(&position->inner));
  for (; position; position = position->sequence->parent) {
    Sequence *sequence = position->sequence;
    if (position + 1 < sequence->positions + sequence->count)
      return position + 1;
    if (TAILQ_NEXT(sequence, siblings))
      return first_of(TAILQ_NEXT(sequence, siblings));
  }
  return NULL;
}

static bool lies_within(const Position *position, const Position *outer) {
  while (position && position != outer)
    position = position->sequence->parent;
  return position != NULL;
}

/* Returns whether the text went to standard error. */
static bool write_entry(Sink *sink, Entry *entry) {
  braid__sink_release(sink, &entry->text, BRAID_TURN_RESCUE);
  return entry->text.writer.data == stderr;
}

/* Writes the texts that lie within `guilty`, or the others. Returns whether any went to standard
 * error. */
static bool write_some(Sink *sink, const Position *guilty, bool within) {
  bool has_printed = false;
  for (Position *at = first_of(TAILQ_FIRST(&sink->outermost)); at; at = next_in_order(at)) {
    Entry *entry = at == at->sequence->positions ? at->sequence->being_sent : NULL;
    if (entry && lies_within(sink->source, guilty) == within)
      has_printed |= write_entry(sink, entry);
    if (!STAILQ_EMPTY(&at->entries) && lies_within(at, guilty) == within)
      STAILQ_FOREACH(entry, &at->entries, link)
    has_printed |= write_entry(sink, entry);
  }
  return has_printed;
}

void braid__rescue_finish(Sink *sink, const Position *guilty) {
  static const char again[] = "// The last output for the op that is to blame, again:\n";
  if (has_finished)
    return;
  has_finished = true;
  bool is_buried = write_some(sink, guilty, false);
  if (write_some(sink, guilty, true) || !is_buried || sink->tail.length == 0 ||
      !lies_within(sink->tail_source, guilty))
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

bool braid__rescue_diagnostics(const Position *last) {
  static atomic_flag has_begun = ATOMIC_FLAG_INIT;
  if (atomic_flag_test_and_set(&has_begun))
    return false;
  Sequence *outermost = last->sequence;
  while (outermost->parent)
    outermost = outermost->parent->sequence;
  BRAID_ARRAY(MlirDiagnostic) copies = {0};
  if (try_lock(outermost->sink)) {
    braid__position_link(last);
    for (Position *at = outermost->positions; at; at = at == last ? NULL : next_in_order(at)) {
      Entry *entry;
      STAILQ_FOREACH(entry, &at->entries, link)
      if (entry->kind == ENTRY_DIAGNOSTIC)
        BRAID_PUSH(copies, braid__diagnostic_copy(entry->diagnostic));
    }
    pthread_mutex_unlock(&outermost->sink->lock);
  }
  void *task = braid__task_local;
  braid__task_local = NULL; /* so that none is made to wait again */
  BRAID_EACH (copy, copies)
    braid__diagnostic_emit(*copy);
  braid__task_local = task;
  free(copies.items);
  return true;
}
