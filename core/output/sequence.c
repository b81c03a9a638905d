#include "output/sequence.h"

static Sequence *outer_of(const Sequence *sequence) {
  const Handover *collector = sequence->handover->parent.collector;
  return collector ? collector->sequence : NULL;
}

void braid__sequence_open(Sequence *sequence, Handover *handover, size_t count, bool is_tentative) {
  const Strand *parent = &handover->parent;
  *sequence =
      (Sequence){handover, BRAID_NEW_ARRAY(Transcript, count), count, .is_tentative = is_tentative};
  const Sequence *outer = outer_of(sequence);
  if (!parent->transcript)
    sequence->root = sequence;
  else if (outer && !outer->is_tentative)
    sequence->root = outer->root;
  sequence->sends_diagnostics = !parent->pass && braid__strand_sink(parent)->render;
  handover->sequence = sequence;
}

static Sink *sink_of(const Sequence *sequence) {
  return braid__strand_sink(&sequence->handover->parent);
}

/* A sequence joins its tree only now, so that one with no output costs nothing. */
void braid__sequence_lock(Sequence *sequence) {
  atomic_store(&sequence->root->has_output, true);
  braid__sink_lock(sink_of(sequence));
  for (Sequence *inner = sequence; inner != sequence->root; inner = outer_of(inner))
    inner->handover->parent.transcript->inner = inner;
}

void braid__sequence_unlock(Sequence *sequence) { braid__sink_unlock(sink_of(sequence)); }

/* Returns the front, and sets `*sequence` to the one that holds it. Returns null if there is none
 * yet, or its output is tentative. */
static Transcript *find_front(Sequence **sequence) {
  for (Sequence *within = *sequence; within->next < within->count;) {
    Transcript *transcript = &within->transcripts[within->next];
    bool is_finished = atomic_load(&transcript->is_finished);
    if (within->is_tentative && !is_finished)
      break;
    if (transcript->first || (!is_finished && !transcript->inner)) {
      *sequence = within;
      return transcript;
    }
    if (is_finished)
      within->next++;
    else
      within = transcript->inner;
  }
  return NULL;
}

static bool sends(const Sequence *sequence, EntryKind kind) {
  return kind == ENTRY_TEXT || (kind == ENTRY_DIAGNOSTIC && sequence->sends_diagnostics);
}

bool braid__sequence_is_due(Sequence *sequence, const Transcript *transcript, EntryKind kind) {
  Sequence *root = sequence->root;
  return sends(sequence, kind) && !root->is_sending && find_front(&root) == transcript &&
         !transcript->first;
}

/* A pass's handlers must not be given other tasks' diagnostics. */
static Entry *take_due_entry(Sequence *root, bool is_in_pass) {
  Transcript *front = find_front(&root);
  if (!front || !front->first || !sends(root, front->first->kind) ||
      (is_in_pass && front->first->kind == ENTRY_DIAGNOSTIC))
    return NULL;
  return braid__transcript_pop(front);
}

static void emit(void *entry, size_t index) {
  (void)index;
  braid__entry_emit(entry);
  free(entry);
}

static void send(Sequence *sequence, bool is_in_pass) {
  Sequence *root = sequence->root;
  Handover as_owner = {.parent = root->handover->parent};
  braid__sequence_lock(sequence);
  for (Entry *entry; !root->is_sending && (entry = take_due_entry(root, is_in_pass));) {
    root->is_sending = true;
    braid__sequence_unlock(sequence);
    braid__handover_run(&as_owner, NULL, emit, entry, 0);
    braid__sequence_lock(sequence);
    root->is_sending = false;
  }
  braid__sequence_unlock(sequence);
}

void braid__sequence_send(Sequence *sequence) { send(sequence, braid__strand()->pass != NULL); }

void braid__sequence_finish(Sequence *sequence, Transcript *transcript) {
  if (!sequence->root)
    return;
  atomic_store(&transcript->is_finished, true);
  if (atomic_load(&sequence->root->has_output))
    send(sequence, sequence->handover->parent.pass != NULL);
}

void braid__sequence_close(Sequence *sequence) {
  if (!sequence->root || sequence->root == sequence || !atomic_load(&sequence->root->has_output))
    return;
  braid__sequence_lock(sequence);
  sequence->handover->parent.transcript->inner = NULL;
  braid__sequence_unlock(sequence);
}
