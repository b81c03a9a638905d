#include "strand/transcript.h"

#include "bridge/diagnostics.h"
#include "strand/resources.h"

#include <assert.h>

typedef enum EntryKind { ENTRY_CALLBACK, ENTRY_DIAGNOSTIC, ENTRY_RESOURCE } EntryKind;

typedef struct Entry {
  struct Entry *next;
  size_t item;
  EntryKind kind;
  union {
    struct {
      void (*emit)(void *data, bool wanted);
      void *data;
    };
    MlirDiagnostic diagnostic;
    NewResource resource;
  };
} Entry;

/* Set while this thread emits output that was printed before resources were renamed. */
static BRAID_THREAD_LOCAL const Renaming *renaming;

static Transcript *own_transcript(void) {
  const Strand *strand = braid__strand();
  return strand ? strand->transcript : NULL;
}

static Entry *pop(Transcript *transcript) {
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

/* Returns the calling thread's item. */
static size_t log_item(ItemLog *log, bool failed) {
  size_t item = braid__mlir_loop_item(log->loop);
  if (failed || item != log->failed_item)
    log->failed_item = failed ? item : SIZE_MAX;
  return item;
}

static void record(Transcript *transcript, Entry entry) {
  bool is_error = entry.kind == ENTRY_DIAGNOSTIC &&
                  mlirDiagnosticGetSeverity(entry.diagnostic) == MlirDiagnosticError;
  entry.item = transcript->items ? log_item(transcript->items, is_error) : 0;
  Entry *kept = BRAID_NEW(Entry);
  *kept = entry;
  push(transcript, kept);
}

void braid__transcript_note_pipeline(bool failed) {
  const Transcript *own = own_transcript();
  if (own && own->items && (failed || own->items->failed_item != SIZE_MAX))
    log_item(own->items, failed);
}

void braid__transcript_take_diagnostic(Transcript *transcript, MlirDiagnostic diagnostic) {
  record(transcript,
         (Entry){.kind = ENTRY_DIAGNOSTIC, .diagnostic = braid__diagnostic_take(diagnostic)});
}

void braid_emit_in_order(void (*emit)(void *, bool), void *data) {
  Transcript *own = own_transcript();
  if (own)
    record(own, (Entry){.kind = ENTRY_CALLBACK, .emit = emit, .data = data});
  else
    emit(data, true);
}

static void note_resource(ResourceTable *table, Resource *resource, MlirStringRef wanted_name) {
  Transcript *own = own_transcript();
  if (!own)
    return;
  NewResource made = {table, resource, braid__copy_string(wanted_name.data, wanted_name.length),
                      wanted_name.length};
  record(own, (Entry){.kind = ENTRY_RESOURCE, .resource = made});
}

void braid__transcripts_watch_resources(void) { braid__resources_watch(note_resource); }

void braid__transcript_append(Transcript *to, Transcript *from) {
  if (!from->first)
    return;
  *(to->last ? &to->last->next : &to->first) = from->first;
  to->last = from->last;
  from->first = from->last = NULL;
}

void braid__transcript_merge(Transcript *to, Transcript *from) {
  Transcript merged = {0};
  while (to->first && from->first) {
    assert(to->first->item != from->first->item); /* one task runs the whole of an item */
    push(&merged, pop(to->first->item < from->first->item ? to : from));
  }
  braid__transcript_append(&merged, to->first ? to : from);
  braid__transcript_append(to, &merged);
}

static void drop(Transcript *transcript, bool keeps_first_items, size_t item) {
  Transcript kept = {0};
  for (Entry *entry; (entry = pop(transcript));) {
    if ((keeps_first_items && entry->item <= item) || entry->kind == ENTRY_RESOURCE) {
      push(&kept, entry);
      continue;
    }
    if (entry->kind == ENTRY_DIAGNOSTIC)
      braid__diagnostic_destroy(entry->diagnostic);
    else
      entry->emit(entry->data, false);
    free(entry);
  }
  braid__transcript_append(transcript, &kept);
}

void braid__transcript_drop_after(Transcript *transcript, size_t item) {
  drop(transcript, true, item);
}

void braid__transcript_discard(Transcript *transcript) { drop(transcript, false, 0); }

void braid__transcript_extract_diagnostics(Transcript *transcript,
                                           void (*take)(MlirDiagnostic, void *), void *data) {
  Transcript kept = {0};
  for (Entry *entry; (entry = pop(transcript));) {
    if (entry->kind != ENTRY_DIAGNOSTIC) {
      push(&kept, entry);
      continue;
    }
    take(entry->diagnostic, data);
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
    if (entry->kind == ENTRY_RESOURCE)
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
  for (Entry *entry; (entry = pop(finished)); free(entry)) {
    if (entry->kind == ENTRY_CALLBACK) {
      entry->emit(entry->data, true);
    } else if (entry->kind == ENTRY_RESOURCE) {
      free(entry->resource.wanted_name);
    } else {
      if (own)
        braid__diagnostic_edit(entry->diagnostic, rename_in_piece, &scratch);
      braid__diagnostic_emit(entry->diagnostic);
    }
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
  for (Entry *entry; own && (entry = pop(finished)); free(entry)) {
    if (entry->kind == ENTRY_DIAGNOSTIC)
      braid__diagnostic_emit(entry->diagnostic);
    else
      record(own, *entry);
  }
}
