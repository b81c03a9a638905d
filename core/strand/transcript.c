#include "strand/transcript.h"

#include "bridge/diagnostics.h"
#include "loop/turns.h"
#include "output/sequence.h"
#include "plan/initialization.h"

#include <assert.h>

/* Set while this thread emits output that was printed before resources were renamed. */
static BRAID_THREAD_LOCAL const Renaming *renaming;

static Transcript *own_transcript(void) {
  const Strand *strand = braid__strand();
  return strand ? strand->transcript : NULL;
}

Entry *braid__transcript_pop(Transcript *transcript) {
  Entry *entry = transcript->first;
  if (entry && !(transcript->first = entry->next))
    transcript->last = NULL;
  return entry;
}

static void push(Transcript *transcript, Entry *entry) {
  entry->next = NULL;
  *(transcript->last ? &transcript->last->next : &transcript->first) = entry;
  transcript->last = entry;
}

/* Returns the strand's sequence if that is in a tree, and otherwise null. */
static Sequence *tree_of(const Strand *strand) {
  Sequence *sequence = strand->collector->sequence;
  return sequence && sequence->root ? sequence : NULL;
}

/* Once that is so, it stays so until the task adds an entry. */
static bool is_due(const Strand *strand, EntryKind kind) {
  Sequence *tree = tree_of(strand);
  if (!tree)
    return false;
  braid__sequence_lock(tree);
  bool result = braid__sequence_is_due(tree, strand->transcript, kind);
  braid__sequence_unlock(tree);
  return result;
}

static void record(const Strand *strand, Entry entry) {
  Transcript *transcript = strand->transcript;
  Entry *kept = BRAID_NEW(Entry);
  *kept = entry;
  Sequence *tree = tree_of(strand);
  if (tree)
    braid__sequence_lock(tree);
  push(transcript, kept);
  if (tree)
    braid__sequence_unlock(tree);
}

/* The lock is held throughout, or the turn could come unseen between the test and the entry. */
bool braid__transcript_offer_diagnostic(Strand *strand, MlirDiagnostic diagnostic) {
  strand->num_diagnostics++;
  Sequence *tree = tree_of(strand);
  if (tree)
    braid__sequence_lock(tree);
  bool waits = !is_due(strand, ENTRY_DIAGNOSTIC);
  if (waits)
    record(strand,
           braid__entry_of_diagnostic(diagnostic, braid__strand_sink(strand), &strand->position));
  if (tree)
    braid__sequence_unlock(tree);
  return waits;
}

static void record_text(const Strand *strand, Sink *sink, WaitingText *text) {
  record(strand, (Entry){.kind = ENTRY_TEXT, .sink = sink, .text = text});
  if (tree_of(strand))
    braid__sequence_send(tree_of(strand));
}

void braid_write_in_order(MlirStringRef text, BraidTextWriter write, void *data) {
  Strand *strand = braid__strand();
  if (!strand) {
    write(text, BRAID_TURN_WRITE, data);
    return;
  }
  Sink *sink = braid__strand_sink(strand);
  TextWriter writer = {write, data};
  if (!strand->transcript || is_due(strand, ENTRY_TEXT))
    braid__sink_write(sink, &strand->position, text, writer, NULL);
  else
    record_text(strand, sink, braid__sink_keep(sink, &strand->position, text, writer));
}

void braid_print_in_order(MlirStringRef text, FILE *stream) {
  braid_write_in_order(text, braid__write_dump, stream);
}

void braid_emit_in_order(void (*emit)(void *, bool), void *data) {
  if (own_transcript())
    record(braid__strand(), (Entry){.kind = ENTRY_CALLBACK, .emit = emit, .data = data});
  else
    emit(data, true);
}

void braid__transcript_add_resource(NewResource made) {
  record(braid__strand(), (Entry){.kind = ENTRY_RESOURCE, .resource = made});
}

static Resource *make_resource(const ResourceRequest *request) {
  if (!own_transcript())
    return braid__resource_add(request);
  Resource *shared = braid__once_make_resource(request);
  if (shared)
    return shared;
  braid__await_turn(braid__strand());
  NewResource made = braid__resource_make(request);
  braid__transcript_add_resource(made);
  return made.resource;
}

void braid__transcripts_watch_resources(void) { braid__resources_intercept(make_resource); }

void braid__transcript_append(Transcript *to, Transcript *from) {
  if (!from->first)
    return;
  *(to->last ? &to->last->next : &to->first) = from->first;
  to->last = from->last;
  from->first = from->last = NULL;
}

void braid__transcript_discard(Transcript *transcript) {
  Transcript kept = {0};
  for (Entry *entry; (entry = braid__transcript_pop(transcript));) {
    if (entry->kind == ENTRY_RESOURCE) {
      push(&kept, entry);
      continue;
    }
    braid__entry_drop(entry);
    free(entry);
  }
  braid__transcript_append(transcript, &kept);
}

void braid__transcript_retract(Transcript *transcript) {
  for (Entry *entry; (entry = braid__transcript_pop(transcript)); free(entry)) {
    if (entry->kind == ENTRY_RESOURCE && !entry->resource.once)
      braid__resource_erase(entry->resource.table, entry->resource.resource);
    braid__entry_drop(entry);
  }
}

void braid__transcript_extract_diagnostics(Transcript *transcript,
                                           void (*take)(MlirDiagnostic, void *), void *data) {
  Transcript kept = {0};
  for (Entry *entry; (entry = braid__transcript_pop(transcript));) {
    if (entry->kind != ENTRY_DIAGNOSTIC) {
      push(&kept, entry);
      continue;
    }
    take(entry->diagnostic, data);
    entry->diagnostic.ptr = NULL;
    braid__entry_drop(entry);
    free(entry);
  }
  braid__transcript_append(transcript, &kept);
}

void braid_rename_resources(MlirStringRef text, MlirStringCallback write, void *data) {
  braid__renaming_apply(renaming, text, write, data);
}

static MlirStringRef rename_in_piece(MlirStringRef piece, void *data) {
  Text *renamed = data;
  renamed->length = 0;
  braid_rename_resources(piece, braid__collect, renamed);
  return braid__text_ref(renamed);
}

static Renaming *name_resources(const Transcript *transcript) {
  NewResources made = {0};
  for (const Entry *entry = transcript->first; entry; entry = entry->next)
    if (entry->kind == ENTRY_RESOURCE &&
        (!entry->resource.once || braid__once_place(&entry->resource)))
      BRAID_PUSH(made, entry->resource);
  Renaming *result = braid__resources_name_in_order(&made);
  free(made.items);
  return result;
}

static void emit_all(Transcript *finished) {
  const Renaming *outer = renaming;
  Renaming *own = name_resources(finished);
  renaming = own;
  Text scratch = {0};
  for (Entry *entry; (entry = braid__transcript_pop(finished)); free(entry)) {
    if (own && entry->kind == ENTRY_DIAGNOSTIC)
      braid__diagnostic_edit(entry->diagnostic, rename_in_piece, &scratch);
    braid__entry_emit(entry);
  }
  free(scratch.data);
  renaming = outer;
  braid__renaming_destroy(own);
}

void braid__transcript_commit(Transcript *finished) {
  Transcript *own = own_transcript();
  assert(own != finished);
  if (!own && finished->first)
    emit_all(finished);
  /* A diagnostic is emitted again, since the pass may have attached a handler of its own. */
  for (Entry *entry; own && (entry = braid__transcript_pop(finished)); free(entry)) {
    if (entry->kind == ENTRY_DIAGNOSTIC) {
      braid__entry_emit(entry);
    } else if (entry->kind == ENTRY_TEXT) {
      braid__sink_pass_up(entry->sink, entry->text);
      record_text(braid__strand(), entry->sink, entry->text);
    } else {
      record(braid__strand(), *entry);
    }
  }
}
