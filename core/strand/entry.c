#include "strand/entry.h"

#include "bridge/diagnostics.h"
#include "plan/initialization.h"

/* The diagnostic that this thread is giving to the handlers. Its text goes on waiting until it is
 * printed or has a new entry, so that a rescue neither misses it nor repeats it. */
static BRAID_THREAD_LOCAL Entry *in_hand;

static WaitingText *take_text(Entry *entry) {
  WaitingText *text = entry->text;
  entry->text = NULL;
  return text;
}

static TextWriter to_stderr(void) { return (TextWriter){braid__write_diagnostic, stderr}; }

Entry braid__entry_of_diagnostic(MlirDiagnostic diagnostic, Sink *sink, const Position *position) {
  Entry entry = {.kind = ENTRY_DIAGNOSTIC, .sink = sink};
  if (in_hand && in_hand->diagnostic.ptr == diagnostic.ptr && in_hand->text) {
    entry.text = take_text(in_hand);
    braid__sink_pass_up(sink, entry.text);
  } else if (sink->render) {
    Text text = {0};
    sink->render(diagnostic, &text, sink->render_data);
    if (text.length > 0)
      entry.text = braid__sink_keep(sink, position, braid__text_ref(&text), to_stderr());
    free(text.data);
  }
  entry.diagnostic = braid__diagnostic_take(diagnostic);
  return entry;
}

void braid__print_diagnostic(MlirStringRef text, void *runner) {
  Sink *sink = ((BraidRunner *)runner)->sink;
  const Position *position = braid__strand() ? &braid__strand()->position : &(Position){0};
  WaitingText *stand_in = in_hand && in_hand->sink == sink ? take_text(in_hand) : NULL;
  braid__sink_write(sink, position, text, to_stderr(), stand_in);
}

static void drop_text(Entry *entry) {
  if (entry->text)
    braid__sink_release(entry->sink, entry->text, BRAID_TURN_DROP);
}

static void emit_diagnostic(Entry *entry) {
  Entry *outer = in_hand;
  in_hand = entry;
  braid__diagnostic_emit(entry->diagnostic);
  in_hand = outer;
  drop_text(entry);
}

static void forget_resource(const NewResource *made) {
  if (made->once)
    braid__once_release(made->once);
  else
    free(made->wanted_name);
}

void braid__entry_emit(Entry *entry) {
  switch (entry->kind) {
  case ENTRY_TEXT:
    braid__sink_release(entry->sink, entry->text, BRAID_TURN_WRITE);
    break;
  case ENTRY_DIAGNOSTIC:
    emit_diagnostic(entry);
    break;
  case ENTRY_CALLBACK:
    entry->emit(entry->data, true);
    break;
  case ENTRY_RESOURCE:
    forget_resource(&entry->resource);
  }
}

void braid__entry_drop(Entry *entry) {
  switch (entry->kind) {
  case ENTRY_TEXT:
    drop_text(entry);
    break;
  case ENTRY_DIAGNOSTIC:
    drop_text(entry);
    if (entry->diagnostic.ptr)
      braid__diagnostic_destroy(entry->diagnostic);
    break;
  case ENTRY_CALLBACK:
    entry->emit(entry->data, false);
    break;
  case ENTRY_RESOURCE:
    forget_resource(&entry->resource);
  }
}
