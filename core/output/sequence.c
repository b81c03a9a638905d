#include "output/sequence.h"

#include "bridge/diagnostics.h"

/* The diagnostic that this thread is giving to the handlers. Its text goes on waiting until it is
 * printed or has a new entry, so that a rescue neither misses it nor repeats it. */
static BRAID_THREAD_LOCAL Entry *in_hand;
static BRAID_THREAD_LOCAL const Sink *sink_in_hand;

Sequence *braid__sequence_open(Sink *sink, Position *parent, size_t count, Flow flow) {
  Sequence *sequence = braid__resize(NULL, 1, sizeof(Sequence) + count * sizeof(Position));
  flow = BRAID_MIN(flow, parent ? parent->sequence->flow : sink->render ? FLOW_ALL : FLOW_TEXT);
  *sequence = (Sequence){sink, parent, .flow = flow, .count = count, .end = count};
  if (flow != FLOW_NONE)
    sequence->root = parent ? parent->sequence->root : sequence;
  for (Position *each = sequence->positions; each < sequence->positions + count; each++)
    *each = (Position){sequence, STAILQ_HEAD_INITIALIZER(each->entries),
                       .inner = TAILQ_HEAD_INITIALIZER(each->inner)};
  return sequence;
}

void braid__sequence_cut(Sequence *sequence, size_t end) {
  size_t seen = atomic_load(&sequence->end);
  while (end < seen && !atomic_compare_exchange_weak(&sequence->end, &seen, end))
    continue;
}

/* The tree */

static Sequences *siblings_of(Sequence *sequence) {
  return sequence->parent ? &sequence->parent->inner : &sequence->sink->outermost;
}

void braid__position_link(const Position *position) {
  for (Sequence *each = position->sequence; each && !each->is_linked;
       each = each->parent ? each->parent->sequence : NULL) {
    each->is_linked = true;
    if (each->root && each->parent)
      TAILQ_INSERT_HEAD(siblings_of(each), each, siblings);
    else
      TAILQ_INSERT_TAIL(siblings_of(each), each, siblings);
  }
}

/* Takes the lock for a position that has output, and returns its sink. */
static Sink *lock_for(const Position *position) {
  Sequence *sequence = position->sequence;
  if (sequence->root)
    atomic_store(&sequence->root->has_output, true);
  braid__sink_lock(sequence->sink);
  braid__position_link(position);
  return sequence->sink;
}

static void destroy(Sequence *sequence) {
  Sink *sink = sequence->sink;
  if (sequence->is_linked) {
    braid__sink_lock(sink);
    TAILQ_REMOVE(siblings_of(sequence), sequence, siblings);
    if (sink->source && sink->source->sequence == sequence)
      sink->source = sequence->parent;
    if (sink->tail_source && sink->tail_source->sequence == sequence)
      sink->tail_source = sequence->parent;
    braid__sink_unlock(sink);
  }
  free(sequence);
}

/* Returns null if the front lies past the end of a sequence that has yet to be joined. */
static Position *find_front(Sequence *within) {
  while (braid__sequence_reaches(within, within->front)) {
    Position *position = &within->positions[within->front];
    Sequence *inner = TAILQ_FIRST(&position->inner);
    bool is_empty = STAILQ_EMPTY(&position->entries);
    if (is_empty && atomic_load(&position->is_finished))
      within->front++;
    else if (is_empty && inner && inner->root && !inner->is_joined)
      within = inner;
    else
      return position;
  }
  return NULL;
}

/* Whether a position's next output, which needs this flow, may go out at once. */
static bool is_due(const Position *position, Flow needed) {
  Sequence *sequence = position->sequence;
  if (!sequence->root || sequence->flow < needed || sequence->root->being_sent ||
      !STAILQ_EMPTY(&position->entries) || find_front(sequence->root) != position)
    return false;
  sequence->sink->source = position;
  return true;
}

/* Adding */

static void append(Position *position, Entry entry) {
  Entry *kept = BRAID_NEW(Entry);
  *kept = entry;
  Sink *sink = lock_for(position);
  STAILQ_INSERT_TAIL(&position->entries, kept, link);
  braid__sink_unlock(sink);
}

static WaitingText take_text(Entry *entry) {
  WaitingText text = entry->text;
  entry->text = (WaitingText){0};
  return text;
}

void braid__position_add_text(Sink *sink, Position *position, MlirStringRef text,
                              TextWriter writer) {
  if (position) {
    lock_for(position);
  } else {
    braid__sink_lock(sink);
    sink->source = NULL;
  }
  if (!position || is_due(position, FLOW_TEXT))
    braid__sink_write(sink, text, writer);
  else
    append(position, (Entry){.kind = ENTRY_TEXT, .text = braid__sink_keep(sink, text, writer)});
  braid__sink_unlock(sink);
}

void braid__position_add_callback(Position *position, void (*emit)(void *, bool), void *data) {
  if (position)
    append(position, (Entry){.kind = ENTRY_CALLBACK, .emit = emit, .data = data});
  else
    emit(data, true);
}

void braid__position_add_resource(Position *position, NewResource *made) {
  if (position) {
    append(position, (Entry){.kind = ENTRY_RESOURCE, .resource = made});
    return;
  }
  atomic_store(&made->has_final_name, true);
  braid__new_resource_release(made);
}

static WaitingText render(Sink *sink, MlirDiagnostic diagnostic) {
  if (in_hand && in_hand->diagnostic.ptr == diagnostic.ptr && sink_in_hand == sink)
    return take_text(in_hand);
  Text text = {0};
  WaitingText kept = {0};
  if (sink->render)
    sink->render(diagnostic, &text, sink->render_data);
  if (text.length > 0)
    kept = braid__sink_keep(sink, braid__text_ref(&text),
                            (TextWriter){braid__write_diagnostic, stderr});
  free(text.data);
  return kept;
}

bool braid__position_offer_diagnostic(Position *position, MlirDiagnostic diagnostic) {
  Sink *sink = lock_for(position);
  const Sequence *root = position->sequence->root;
  bool is_being_sent = in_hand && root && root->being_sent == in_hand;
  bool waits = !is_being_sent && !is_due(position, FLOW_ALL);
  if (waits) {
    WaitingText text = render(sink, diagnostic);
    append(position, (Entry){.kind = ENTRY_DIAGNOSTIC,
                             .text = text,
                             .diagnostic = braid__diagnostic_take(diagnostic)});
  }
  braid__sink_unlock(sink);
  return waits;
}

/* Sending */

void braid__print_diagnostic(MlirStringRef text, void *sink) {
  braid__sink_lock(sink);
  braid__sink_write(sink, text, (TextWriter){braid__write_diagnostic, stderr});
  if (in_hand && sink_in_hand == sink)
    braid__sink_release(sink, &in_hand->text, BRAID_TURN_DROP);
  braid__sink_unlock(sink);
}

/* The caller holds the lock, which this lets go of meanwhile. */
static void call_handlers(Sink *sink, Entry *entry) {
  Entry *outer = in_hand;
  const Sink *outer_sink = sink_in_hand;
  in_hand = entry;
  sink_in_hand = sink;
  braid__sink_unlock(sink);
  braid__diagnostic_emit(entry->diagnostic);
  braid__sink_lock(sink);
  in_hand = outer;
  sink_in_hand = outer_sink;
  braid__sink_release(sink, &entry->text, BRAID_TURN_DROP);
}

/* Sends the entry at the front, and returns whether there was one that may go. A thread whose own
 * sequence holds diagnostics back must not send another's, or its pass's handlers would get it. */
static bool send_one(Sequence *root, Flow own_flow) {
  Position *front = root->being_sent ? NULL : find_front(root);
  Entry *entry = front ? STAILQ_FIRST(&front->entries) : NULL;
  if (!entry ||
      !(entry->kind == ENTRY_TEXT || (entry->kind == ENTRY_DIAGNOSTIC &&
                                      BRAID_MIN(own_flow, front->sequence->flow) == FLOW_ALL)))
    return false;
  root->sink->source = front;
  if (entry->kind == ENTRY_TEXT)
    braid__sink_release(root->sink, &entry->text, BRAID_TURN_WRITE);
  STAILQ_REMOVE_HEAD(&front->entries, link);
  if (entry->kind == ENTRY_DIAGNOSTIC) {
    root->being_sent = entry;
    call_handlers(root->sink, entry);
    root->being_sent = NULL;
  }
  free(entry);
  return true;
}

void braid__position_finish(Position *position) {
  Sequence *sequence = position->sequence;
  if (!sequence->root)
    return;
  atomic_store(&position->is_finished, true);
  if (!atomic_load(&sequence->root->has_output))
    return;
  Sink *sink = lock_for(position);
  while (send_one(sequence->root, sequence->flow))
    continue;
  braid__sink_unlock(sink);
}

/* After the join. `is_linked` can be read without the lock, since only the tasks have written it.
 */

/* Calls `use` on each entry in order, with the lock held, and frees it if that returns true. */
static void filter(Sequence *sequence, bool (*use)(Position *, Entry *, void *), void *data) {
  if (!sequence->is_linked)
    return;
  braid__sink_lock(sequence->sink);
  sequence->is_joined = true;
  for (Position *at = sequence->positions; at < sequence->positions + sequence->count; at++)
    for (Entry *entry = STAILQ_FIRST(&at->entries), *next; entry; entry = next) {
      next = STAILQ_NEXT(entry, link);
      if (use(at, entry, data)) {
        STAILQ_REMOVE(&at->entries, entry, Entry, link);
        free(entry);
      }
    }
  braid__sink_unlock(sequence->sink);
}

typedef struct Taker {
  void (*take)(MlirDiagnostic diagnostic, void *data);
  void *data;
} Taker;

static bool take_if_diagnostic(Position *position, Entry *entry, void *data) {
  const Taker *taker = data;
  if (entry->kind != ENTRY_DIAGNOSTIC)
    return false;
  braid__sink_release(position->sequence->sink, &entry->text, BRAID_TURN_DROP);
  taker->take(entry->diagnostic, taker->data);
  return true;
}

void braid__sequence_take_diagnostics(Sequence *sequence, void (*take)(MlirDiagnostic, void *),
                                      void *data) {
  filter(sequence, take_if_diagnostic, &(Taker){take, data});
}

void braid__sequence_append(Sequence *to, Sequence *from) {
  Sink *sink = lock_for(to->positions);
  STAILQ_CONCAT(&to->positions->entries, &from->positions->entries);
  braid__sink_unlock(sink);
  destroy(from);
}

static void call_back(Sink *sink, const Entry *entry, bool wanted) {
  braid__sink_unlock(sink);
  entry->emit(entry->data, wanted);
  braid__sink_lock(sink);
}

static bool drop(Position *position, Entry *entry, void *unused) {
  (void)unused;
  Sink *sink = position->sequence->sink;
  braid__sink_release(sink, &entry->text, BRAID_TURN_DROP);
  if (entry->kind == ENTRY_DIAGNOSTIC)
    braid__diagnostic_destroy(entry->diagnostic);
  else if (entry->kind == ENTRY_CALLBACK)
    call_back(sink, entry, false);
  else if (entry->kind == ENTRY_RESOURCE)
    braid__new_resource_undo(entry->resource);
  return true;
}

void braid__sequence_retract(Sequence *sequence) {
  filter(sequence, drop, NULL);
  destroy(sequence);
}

static MlirStringRef rename_in_piece(MlirStringRef piece, void *data) {
  Text *renamed = data;
  renamed->length = 0;
  braid_rename_resources(piece, braid__collect, renamed);
  return braid__text_ref(renamed);
}

/* `scratch` is null unless resources have been renamed. */
static bool commit_entry(Position *position, Entry *entry, void *scratch) {
  Sequence *sequence = position->sequence;
  Position *parent = sequence->parent;
  Sink *sink = sequence->sink;
  if (entry->kind != ENTRY_RESOURCE &&
      !braid__sequence_reaches(sequence, (size_t)(position - sequence->positions)))
    return drop(position, entry, NULL);
  if (!parent)
    sink->source = NULL;
  else if (parent->sequence->root)
    atomic_store(&parent->sequence->root->has_output, true);

  if (entry->kind == ENTRY_DIAGNOSTIC) { /* even with a parent, which may have its own handler */
    if (scratch)
      braid__diagnostic_edit(entry->diagnostic, rename_in_piece, scratch);
    call_handlers(sink, entry);
  } else if (entry->kind == ENTRY_TEXT && (!parent || is_due(parent, FLOW_TEXT))) {
    braid__sink_release(sink, &entry->text, BRAID_TURN_WRITE);
  } else if (parent) {
    append(parent, *entry);
  } else if (entry->kind == ENTRY_CALLBACK) {
    call_back(sink, entry, true);
  } else {
    braid__new_resource_release(entry->resource);
  }
  return true;
}

static void commit_entries(void *sequence, bool has_renamed) {
  Text scratch = {0};
  filter(sequence, commit_entry, has_renamed ? &scratch : NULL);
  free(scratch.data);
}

static bool list_if_resource(Position *position, Entry *entry, void *made) {
  (void)position;
  if (entry->kind == ENTRY_RESOURCE)
    BRAID_PUSH(*(NewResources *)made, entry->resource);
  return false;
}

void braid__sequence_commit(Sequence *sequence) {
  NewResources made = {0};
  if (!sequence->parent)
    filter(sequence, list_if_resource, &made);
  if (made.count > 0)
    braid__resources_name_in_order(&made, commit_entries, sequence);
  else
    commit_entries(sequence, false);
  free((void *)made.items);
  destroy(sequence);
}
