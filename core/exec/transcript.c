/* Each item of a parallel loop writes to a transcript of its own, and the joiner splices them in
 * source order. Only the outermost strand emits, so the result is a serial run's.
 *
 * Diagnostics reach a transcript through a handler, the catcher, that claims those of its own
 * strands and declines all others. MLIR's parallel loops order diagnostics themselves, with a
 * handler that goes by thread id and comes ahead of older ones. Two things follow for a pipeline
 * that is started from such a loop:
 *
 *   - It needs a catcher of its own, newer than the loop's handler, or the output of the tasks that
 *     its thread happens to help with would go one way and that of all others another.
 *   - Only the loop knows its place in the order. So its whole transcript is posted as one
 *     diagnostic, a parcel, which the loop replays in turn to the strand that waits for it. */
#include "exec/transcript.h"

#include "instrument/scope.h"

typedef struct Entry {
  struct Entry *next;
  void (*emit)(void *data, bool wanted);
  void *data;
} Entry;

typedef struct Parcel {
  const Run *addressee;
  Transcript transcript;
  bool failed;
  bool *stopped;
} Parcel;

typedef struct Catcher {
  const Run *run; /* set in a run's first catcher, which takes the parcels that no other will */
} Catcher;

static void flush(Transcript *transcript, bool wanted) {
  for (Entry *entry = transcript->first, *next; entry; entry = next) {
    next = entry->next;
    entry->emit(entry->data, wanted);
    free(entry);
  }
}

void braid__transcript_commit(Transcript *finished) {
  if (!finished->first)
    return;
  const Strand *strand = braid__strand();
  Transcript *own = strand ? strand->transcript : NULL;
  if (!own) {
    flush(finished, true);
    return;
  }
  *(own->last ? &own->last->next : &own->first) = finished->first;
  own->last = finished->last;
}

void braid_emit_in_order(void (*emit)(void *, bool), void *data) {
  Entry *entry = BRAID_NEW(Entry);
  *entry = (Entry){.emit = emit, .data = data};
  braid__transcript_commit(&(Transcript){entry, entry});
}

/* The context's diagnostic lock is held, which is what guards `stopped`. */
static void unpack(Parcel *parcel) {
  if (parcel->stopped && *parcel->stopped)
    flush(&parcel->transcript, false);
  else
    braid__transcript_commit(&parcel->transcript);
  if (parcel->stopped && parcel->failed)
    *parcel->stopped = true;
  free(parcel);
}

static MlirLogicalResult catch_diagnostic(MlirDiagnostic diagnostic, void *data) {
  const Catcher *catcher = data;
  const Strand *strand = braid__strand();
  bool is_mine = strand && strand->transcript && strand->catcher == catcher;
  Parcel *parcel = braid__diagnostic_parcel(diagnostic);
  if (parcel && (is_mine || catcher->run == parcel->addressee))
    unpack(parcel);
  else if (is_mine)
    braid_emit_in_order(braid__diagnostic_release, braid__diagnostic_take(diagnostic));
  else
    return mlirLogicalResultFailure();
  return mlirLogicalResultSuccess();
}

static bool call_with_catcher(Strand strand, Catcher catcher, StrandWork work, void *data) {
  MlirContext context = strand.run->context;
  Strand *outer = braid__strand();
  strand.catcher = &catcher;
  strand.is_foreign = false;
  MlirDiagnosticHandlerID handler =
      mlirContextAttachDiagnosticHandler(context, catch_diagnostic, &catcher, NULL);
  braid__strand_set(&strand);
  bool succeeded = work(data);
  braid__strand_set(outer);
  mlirContextDetachDiagnosticHandler(context, handler);
  return succeeded;
}

static bool call_as_parcel(Strand strand, const Run *addressee, bool *stopped, StrandWork work,
                           void *data) {
  Parcel *parcel = BRAID_NEW(Parcel);
  parcel->addressee = addressee;
  parcel->stopped = stopped;
  strand.transcript = &parcel->transcript;
  Catcher catcher = {strand.run == addressee ? NULL : strand.run};
  bool succeeded = call_with_catcher(strand, catcher, work, data);
  parcel->failed = !succeeded;
  if (parcel->transcript.first || parcel->failed)
    braid__diagnostic_post(strand.run->context, parcel);
  else
    free(parcel);
  return succeeded;
}

bool braid__strand_begin_run(Run *run, StrandWork work, void *data) {
  const Strand *outer = braid__strand();
  Strand strand = outer ? *outer : (Strand){0};
  strand.runner = run->runner;
  strand.run = run;
  strand.computing = NULL;
  strand.holds_serial_lock = false;
  bool in_a_run = outer && outer->run && mlirContextEqual(outer->run->context, run->context);
  if (in_a_run && outer->is_foreign)
    return call_as_parcel(strand, outer->run, NULL, work, data);
  if (!in_a_run) {
    /* A diagnostic must not wait in a transcript that may outlast its context. */
    strand.transcript = NULL;
    strand.is_concurrent = strand.shares_module = false;
  }
  return call_with_catcher(strand, (Catcher){run}, work, data);
}

bool braid__strand_call_for(const Strand *origin, bool *stopped, StrandWork work, void *data) {
  const Strand *own = braid__strand();
  if (own && !own->is_foreign && own->run == origin->run)
    return work(data);
  Strand strand = *origin;
  if (own && own->scope)
    strand.scope = own->scope;
  if (!own || !own->keeps_loops_inline)
    strand.is_concurrent = strand.shares_module = true;
  return call_as_parcel(strand, origin->run, stopped, work, data);
}

typedef struct FanOut {
  const BraidLoop *loop;
  Strand parent;
  Transcript *transcripts; /* null when the items run in order and can share the parent's */
} FanOut;

static void run_item(void *data, size_t index) {
  const FanOut *fan = data;
  Strand *outer = braid__strand(), strand = fan->parent;
  if (fan->transcripts)
    strand.transcript = &fan->transcripts[index];
  braid__strand_set(&strand);
  fan->loop->body(fan->loop->data, index);
  braid__strand_set(outer);
}

void braid__strand_fan_out(const BraidLoop *loop, bool serial) {
  FanOut fan = {.loop = loop, .parent = *braid__strand()};
  const Run *run = fan.parent.run;
  serial |= loop->count < 2;
  fan.parent.is_concurrent |= !serial;
  fan.parent.shares_module |= !serial;
  if (serial || run->is_serial || braid_scheduler_is_sequential(run->runner->scheduler)) {
    for (size_t i = 0; i < loop->count; i++)
      run_item(&fan, i);
    return;
  }

  fan.transcripts = BRAID_NEW_ARRAY(Transcript, loop->count);
  BraidLoop wrapped = *loop;
  wrapped.body = run_item;
  wrapped.data = &fan;
  BraidScope wait;
  braid__scope_enter(&wait, run->runner, (ScopeInfo){.kind = BRAID_SCOPE_WAIT});
  braid_loop_run(run->runner->scheduler, &wrapped);
  braid__scope_leave(&wait, false);
  for (size_t i = 0; i < loop->count; i++)
    braid__transcript_commit(&fan.transcripts[i]);
  free(fan.transcripts);
}
