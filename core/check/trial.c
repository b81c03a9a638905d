/* The entries go through braid_emit_in_order, which puts them in the order of a serial run. */
#include "check/trial.h"

#include "braid/io.h"
#include "support/fork.h"
#include "support/hash.h"

#include <pthread.h>

typedef struct Recorder {
  Trial *trial;
  Text diagnostics;         /* since the last entry */
  pthread_mutex_t printing; /* so that a printer's race is not taken for a pass's */
} Recorder;

/* An entry that waits for its turn. */
typedef struct Pending {
  Recorder *recorder;
  Entry entry;
  Text ir; /* kept only if it names a resource, whose name is final only in its turn */
} Pending;

static void mix_in(MlirStringRef text, void *data) {
  uint64_t *hash = data;
  *hash = braid__mix(*hash) ^ braid__hash_bytes(text.data, text.length);
}

static MlirLogicalResult keep_diagnostic(MlirDiagnostic diagnostic, void *data) {
  Recorder *recorder = data;
  mlirLocationPrint(mlirDiagnosticGetLocation(diagnostic), braid__collect, &recorder->diagnostics);
  mlirDiagnosticPrint(diagnostic, braid__collect, &recorder->diagnostics);
  return mlirLogicalResultSuccess();
}

static void take_turn(void *data, bool wanted) {
  Pending *pending = data;
  Recorder *recorder = pending->recorder;
  Entry *entry = &pending->entry;
  Text ir = {0};
  braid_rename_resources(braid__text_ref(&pending->ir), braid__collect, &ir);
  mix_in(braid__text_ref(&ir), &entry->hash);
  free(ir.data);
  free(pending->ir.data);
  if (wanted) {
    mix_in(braid__text_ref(&recorder->diagnostics), &entry->hash);
    recorder->diagnostics.length = 0;
    BRAID_PUSH(recorder->trial->entries, *entry);
  }
  free(pending);
}

/* The generic form needs no verifier. */
static void note_ir(Pending *pending, MlirOperation op) {
  MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
  mlirOpPrintingFlagsPrintGenericOpForm(flags);
  mlirOpPrintingFlagsUseLocalScope(flags);
  pthread_mutex_lock(&pending->recorder->printing);
  braid_op_print(op, flags, braid__collect, &pending->ir);
  pthread_mutex_unlock(&pending->recorder->printing);
  mlirOpPrintingFlagsDestroy(flags);
  if (strstr(braid__text_string(&pending->ir), "dense_resource<"))
    return;
  mix_in(braid__text_ref(&pending->ir), &pending->entry.hash);
  free(pending->ir.data);
  pending->ir = (Text){0};
}

/* What a failed pass leaves is not promised: its loop may have got further on one schedule. */
static void after_pass(const BraidScope *scope, BraidScopeState *state, void *recorder) {
  (void)state;
  Pending *pending = BRAID_NEW(Pending);
  *pending = (Pending){recorder, .entry = {braid__culprit_of(scope), braid_scope_failed(scope)}};
  mix_in(braid_scope_name(scope), &pending->entry.hash);
  if (!braid_scope_failed(scope))
    note_ir(pending, braid_scope_op(scope));
  braid_emit_in_order(take_turn, pending);
}

typedef struct Request {
  Check *check;
  const BraidSchedulerOptions *scheduling;
  Watch *watch;
} Request;

/* Returns whether the passes succeeded. */
static bool run_on_copy(const Request *request, Trial *trial, MlirOperation copy) {
  Recorder recorder = {trial, .printing = PTHREAD_MUTEX_INITIALIZER};
  MlirContext context = mlirOperationGetContext(copy);
  mlirContextEnableMultithreading(context, false);
  MlirDiagnosticHandlerID handler =
      mlirContextAttachDiagnosticHandler(context, keep_diagnostic, &recorder, NULL);
  BraidScheduler *scheduler = braid_scheduler_create(request->scheduling);
  BraidRunner *runner = braid_runner_create_like(scheduler, request->check->runner);
  braid_runner_set_splitting(runner, request->check->splitting);
  braid_runner_instrument(runner, &(BraidInstrument){.after_pass = after_pass,
                                                     .after_pass_failed = after_pass,
                                                     .data = &recorder});
  if (request->watch)
    braid__watch_begin(request->watch, runner, copy);
  if (request->scheduling->workers > 1)
    braid_runner_attach(runner, context);
  bool succeeded =
      mlirLogicalResultIsSuccess(braid_runner_run(runner, request->check->pipeline, copy));
  if (request->watch)
    braid__watch_end(request->watch);
  mlirContextEnableMultithreading(context, false);
  mlirContextDetachDiagnosticHandler(context, handler);
  braid_runner_destroy(runner);
  braid_scheduler_destroy(scheduler);
  free(recorder.diagnostics.data);
  return succeeded;
}

static void run_in_new_context(const Request *request, Trial *trial) {
  Check *check = request->check;
  trial->context = check->options->make_context(check->options->data);
  if (mlirContextIsNull(trial->context))
    return;
  mlirContextEnableMultithreading(trial->context, false);
  mlirContextAttachDiagnosticHandler(trial->context, braid__swallow, NULL, NULL);
  MlirOperation copy =
      mlirOperationCreateParse(trial->context, braid__text_ref(&check->bytecode), braid__ref(""));
  if (mlirOperationIsNull(copy))
    return;
  trial->is_complete = true;
  if (run_on_copy(request, trial, copy) && request->watch && check->result.length == 0)
    mlirOperationWriteBytecode(copy, braid__collect, &check->result);
  mlirOperationDestroy(copy);
}

/* A fork sends the bytes of its watch and then of each entry. Those of a culprit's texts follow,
 * and the receiver points the culprit at them. */

#define TEXTS_OF(culprit) \
  {&(culprit)->pass, &(culprit)->op, &(culprit)->symbol, &(culprit)->location}

static void send_texts(Text *out, const Culprit *culprit) {
  const MlirStringRef *texts[] = TEXTS_OF(culprit);
  for (size_t i = 0; i < BRAID_COUNT(texts); i++)
    braid__collect(*texts[i], out);
}

static const char *receive_texts(const char *next, Culprit *culprit) {
  MlirStringRef *texts[] = TEXTS_OF(culprit);
  for (size_t i = 0; i < BRAID_COUNT(texts); next += texts[i++]->length)
    texts[i]->data = texts[i]->data ? next : NULL;
  return next;
}

static void run_and_send(void *data, Text *out) {
  const Request *request = data;
  Trial trial = {0};
  run_on_copy(request, &trial, request->check->op);
  if (request->watch) {
    braid__text_add(out, (const char *)request->watch, sizeof(Watch));
    send_texts(out, &request->watch->undeclared);
    send_texts(out, &request->watch->declared);
  }
  BRAID_EACH (entry, trial.entries) {
    braid__text_add(out, (const char *)entry, sizeof(Entry));
    send_texts(out, &entry->culprit);
  }
  free(trial.entries.items);
}

static void run_in_fork(Request *request, Trial *trial) {
  trial->is_complete = braid__work_in_fork(run_and_send, request, &trial->from_fork);
  if (!trial->is_complete)
    return;
  const char *next = trial->from_fork.data, *end = next + trial->from_fork.length;
  if (request->watch) {
    memcpy(request->watch, next, sizeof(Watch));
    next = receive_texts(next + sizeof(Watch), &request->watch->undeclared);
    next = receive_texts(next, &request->watch->declared);
  }
  while (next < end) {
    Entry entry;
    memcpy(&entry, next, sizeof entry);
    next = receive_texts(next + sizeof entry, &entry.culprit);
    BRAID_PUSH(trial->entries, entry);
  }
}

Trial braid__trial_run(Check *check, const BraidSchedulerOptions *scheduling, Watch *watch) {
  Trial trial = {0};
  Request request = {check, scheduling, watch};
  if (check->options->make_context)
    run_in_new_context(&request, &trial);
  else
    run_in_fork(&request, &trial);
  return trial;
}

void braid__trial_end(Trial *trial) {
  if (!mlirContextIsNull(trial->context))
    mlirContextDestroy(trial->context);
  free(trial->entries.items);
  free(trial->from_fork.data);
}
