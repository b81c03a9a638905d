/* One piece of output that waits for its turn. */
#ifndef BRAID_STRAND_ENTRY_H
#define BRAID_STRAND_ENTRY_H

#include "output/sink.h"
#include "resources/names.h"

typedef enum EntryKind { ENTRY_TEXT, ENTRY_DIAGNOSTIC, ENTRY_CALLBACK, ENTRY_RESOURCE } EntryKind;

typedef struct Entry {
  struct Entry *next;
  EntryKind kind;
  union {
    struct {
      Sink *sink;
      WaitingText *text; /* for a diagnostic, what a rescue would write; then it may be null */
      MlirDiagnostic diagnostic;
    };
    struct {
      void (*emit)(void *data, bool wanted);
      void *data;
    };
    NewResource resource;
  };
} Entry;

/* Makes the entry of a diagnostic that a handler was given by a task at `position`. */
Entry braid__entry_of_diagnostic(MlirDiagnostic diagnostic, Sink *sink, const Position *position);

/* Each uses an entry up, but leaves its own memory to the caller. The first writes it out, or
 * gives it to the context's handlers; the second drops it. */
void braid__entry_emit(Entry *entry);
void braid__entry_drop(Entry *entry);

/* For the program's own handler: writes a whole diagnostic, as text, to standard error. */
void braid__print_diagnostic(MlirStringRef text, void *runner);

#endif
