#include "strand/strand.h"

#include "bridge/passes.h"
#include "loop/turns.h"
#include "output/sequence.h"
#include "scope/scope.h"

#include <assert.h>

/* MLIR asks the newest handler first. This one is newer than any that the parent attached, or that
 * an enclosing loop of MLIR's did, so those get the diagnostics only when they are committed: in
 * order, and on the parent's thread. A diagnostic whose turn has come is left to them at once. */
static MlirLogicalResult collect(MlirDiagnostic diagnostic, void *handover) {
  Strand *strand = braid__strand();
  return braid__result(strand && strand->collector == handover &&
                       braid__transcript_offer_diagnostic(strand, diagnostic));
}

void braid__handover_collect(Handover *handover) {
  assert(!handover->is_collecting);
  MlirContext context = handover->parent.context;
  handover->is_collecting = !mlirContextIsNull(context);
  if (!handover->is_collecting)
    return;
  handover->sink = braid__strand_sink(&handover->parent);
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
  assert(transcript || !handover->is_collecting);
  if (transcript && handover->is_collecting) {
    strand.transcript = transcript;
    strand.collector = handover;
    const Sequence *sequence = handover->sequence;
    strand.position = (Position){&handover->parent.position,
                                 sequence ? (size_t)(transcript - sequence->transcripts) : index,
                                 handover->parent.position.depth + 1};
  }
  braid__task_local = &strand;
  if (handover->opens_task_scopes)
    run_in_task_scope(strand.runner, work, data, index);
  else
    work(data, index);
  assert(braid__strand() == &strand && strand.scope == handover->parent.scope);
  braid__task_local = outer;
}

static BraidText text_of(MlirStringRef ref) { return (BraidText){ref.data, ref.length}; }

BraidTaskInfo braid__task_info(const char *kind, MlirOperation op, MlirStringRef pass) {
  BraidTaskInfo info = {text_of(braid__ref(kind)), .pass = text_of(pass)};
  if (mlirOperationIsNull(op))
    return info;
  info.op = text_of(braid__op_name(op));
  info.symbol = text_of(braid_op_symbol(op));
  info.subject = (uintptr_t)op.ptr & ((UINT64_C(1) << 53) - 1);
  return info;
}

BraidTaskInfo braid__task_info_of_part(const char *kind, const Strand *strand) {
  return braid__task_info(kind, (MlirOperation){NULL},
                          strand->activity ? strand->activity->name : (MlirStringRef){0});
}

void braid__handover_join(const Handover *handover, const BraidLoop *loop) {
  BraidRunner *runner = handover->parent.runner;
  BraidScope wait;
  braid__scope_enter(&wait, runner, (ScopeInfo){.kind = BRAID_SCOPE_WAIT});
  braid_loop_run(runner->scheduler, loop);
  braid__scope_leave(&wait, false);
}

typedef struct Items {
  Sequence sequence;
  Turns turns;
  const BraidLoop *loop;
} Items;

static void run_item(void *data, size_t index) {
  Items *items = data;
  Transcript *transcript = &items->sequence.transcripts[index];
  braid__handover_run(items->sequence.handover, transcript, items->loop->body, items->loop->data,
                      index);
  braid__sequence_finish(&items->sequence, transcript);
}

static void take_item(void *data, size_t index) {
  braid__turns_take(&((Items *)data)->turns, index);
}

static void describe_item(void *data, size_t index, BraidTaskInfo *info) {
  const Items *items = data;
  if (items->loop->describe)
    items->loop->describe(items->loop->data, index, info);
  else
    *info = braid__task_info_of_part("part", &items->sequence.handover->parent);
}

__attribute__((noinline)) static void run_as_tasks(Handover *handover, const BraidLoop *loop) {
  Items items = {.loop = loop};
  BraidLoop wrapped = *loop;
  wrapped.body = take_item;
  wrapped.describe = describe_item;
  wrapped.data = &items;
  braid__sequence_open(&items.sequence, handover, loop->count, false);
  braid__turns_open(&items.turns, handover, loop->count, run_item, &items);
  braid__handover_collect(handover);
  braid__handover_join(handover, &wrapped);
  braid__turns_close(&items.turns);
  braid__handover_stop_collecting(handover);
  braid__sequence_close(&items.sequence);
  handover->sequence = NULL;

  Transcript all = {0};
  for (size_t i = 0; i < loop->count; i++)
    braid__transcript_append(&all, &items.sequence.transcripts[i]);
  free(items.sequence.transcripts);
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
