#include "strand/strand.h"

#include "strand/scope.h"
#include "strand/transcript.h"

#include <assert.h>

/* MLIR asks the newest handler first. This one is newer than any that the parent attached, or that
 * an enclosing loop of MLIR's did, so those get the diagnostics only when they are committed: in
 * order, and on the parent's thread. */
static MlirLogicalResult collect(MlirDiagnostic diagnostic, void *handover) {
  const Strand *strand = braid__strand();
  if (!strand || strand->collector != handover)
    return mlirLogicalResultFailure();
  braid__transcript_take_diagnostic(strand->transcript, diagnostic);
  return mlirLogicalResultSuccess();
}

void braid__handover_collect(Handover *handover) {
  assert(!handover->is_collecting);
  MlirContext context = handover->parent.context;
  handover->is_collecting = !mlirContextIsNull(context);
  if (handover->is_collecting)
    handover->handler = mlirContextAttachDiagnosticHandler(context, collect, handover, NULL);
}

void braid__handover_stop_collecting(Handover *handover) {
  if (handover->is_collecting)
    mlirContextDetachDiagnosticHandler(handover->parent.context, handover->handler);
  handover->is_collecting = false;
}

/* Out of line, to keep its scope off the stack while pipelines nest. */
__attribute__((noinline)) static void
run_in_task_scope(BraidRunner *runner, void (*work)(void *, size_t), void *data, size_t index) {
  BraidScope scope;
  braid__scope_enter(&scope, runner, (ScopeInfo){.kind = BRAID_SCOPE_TASK});
  work(data, index);
  braid__scope_leave(&scope, false);
}

void braid__handover_run(const Handover *handover, Transcript *transcript,
                         void (*work)(void *, size_t), void *data, size_t index) {
  Strand *outer = braid__strand(), strand = handover->parent;
  if (handover->is_collecting) {
    assert(transcript);
    strand.transcript = transcript;
    strand.collector = handover;
  }
  braid__task_local = &strand;
  if (handover->opens_task_scopes)
    run_in_task_scope(strand.runner, work, data, index);
  else
    work(data, index);
  assert(braid__strand() == &strand && strand.scope == handover->parent.scope);
  braid__task_local = outer;
}

void braid__handover_join(const Handover *handover, const BraidLoop *loop) {
  BraidRunner *runner = handover->parent.runner;
  BraidScope wait;
  braid__scope_enter(&wait, runner, (ScopeInfo){.kind = BRAID_SCOPE_WAIT});
  braid_loop_run(runner->scheduler, loop);
  braid__scope_leave(&wait, false);
}

typedef struct Items {
  const Handover *handover;
  const BraidLoop *loop;
  Transcript *transcripts;
} Items;

static void run_item(void *data, size_t index) {
  const Items *items = data;
  braid__handover_run(items->handover, &items->transcripts[index], items->loop->body,
                      items->loop->data, index);
}

__attribute__((noinline)) static void run_as_tasks(Handover *handover, const BraidLoop *loop) {
  Items items = {handover, loop, BRAID_NEW_ARRAY(Transcript, loop->count)};
  BraidLoop wrapped = *loop;
  wrapped.body = run_item;
  wrapped.data = &items;
  braid__handover_collect(handover);
  braid__handover_join(handover, &wrapped);
  braid__handover_stop_collecting(handover);

  Transcript all = {0};
  for (size_t i = 0; i < loop->count; i++)
    braid__transcript_append(&all, &items.transcripts[i]);
  free(items.transcripts);
  braid__transcript_commit(&all);
}

void braid__handover_loop(Handover *handover, const BraidLoop *loop, bool in_turn) {
  if (!in_turn && loop->count > 1 &&
      !braid_scheduler_is_sequential(handover->parent.runner->scheduler)) {
    run_as_tasks(handover, loop);
    return;
  }
  for (size_t i = 0; i < loop->count; i++)
    braid__handover_run(handover, NULL, loop->body, loop->data, i);
}
