/* The entries go through braid_emit_in_order, which puts them in the order of a serial run. */
#include "check/trial.h"

#include "braid/io.h"
#include "bridge/actions.h"
#include "exec/actions.h"
#include "exec/exploration.h"
#include "support/hash.h"
#include "support/os.h"

/* Beyond twice the time of a whole trial, for a task that may be spinning. */
enum { PATIENCE_NS = 50 * 1000 * 1000 };

static void mix_in(MlirStringRef text, void *hash) {
  *(uint64_t *)hash = braid__hash_more(*(uint64_t *)hash, text.data, text.length);
}

/* The generic form needs no verifier. What a failed run leaves is not promised. */
uint64_t braid__hash_result(MlirOperation op, bool succeeded) {
  uint64_t hash = 0;
  MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
  mlirOpPrintingFlagsPrintGenericOpForm(flags);
  mlirOpPrintingFlagsEnableDebugInfo(flags, true, false);
  if (succeeded)
    mlirOperationPrintWithFlags(op, flags, mix_in, &hash);
  mlirOpPrintingFlagsDestroy(flags);
  return BRAID_MAX(hash, 1);
}

/* In the fork, which ends without freeing anything */

typedef struct Recorder {
  Trial *trial;
  pthread_mutex_t printing; /* so that a printer's race is not taken for a pass's */
} Recorder;

/* An entry that waits for its turn. */
typedef struct Pending {
  Recorder *recorder;
  Entry entry;
  Text ir; /* kept only if it names a resource, whose name is final only in its turn */
} Pending;

static MlirLogicalResult note_diagnostic(MlirDiagnostic diagnostic, void *hash) {
  mlirLocationPrint(mlirDiagnosticGetLocation(diagnostic), mix_in, hash);
  mlirDiagnosticPrint(diagnostic, mix_in, hash);
  return mlirLogicalResultSuccess();
}

static void take_turn(void *data, bool wanted) {
  Pending *pending = data;
  Trial *trial = pending->recorder->trial;
  braid_rename_resources(braid__text_ref(&pending->ir), mix_in, &pending->entry.hash);
  pending->entry.hash ^= braid__mix(trial->outcome.diagnostics);
  if (wanted)
    BRAID_PUSH(trial->entries, pending->entry);
  free(pending->ir.data);
  free(pending);
}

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
  *pending = (Pending){recorder, .entry = {braid__culprit_of(scope), braid__explored_segment(),
                                           braid_scope_failed(scope)}};
  mix_in(braid_scope_name(scope), &pending->entry.hash);
  if (!braid_scope_failed(scope))
    note_ir(pending, braid_scope_op(scope));
  braid_emit_in_order(take_turn, pending);
}

/* Leaves holes of many sizes in the heap, to be filled in another order. */
static void shuffle_heap(uint64_t random) {
  enum { BLOCKS = 1 << 14, SIZE_BITS = 13 };
  void **blocks = BRAID_NEW_ARRAY(void *, BLOCKS);
  for (size_t i = 0; i < BLOCKS; i++) {
    uint64_t bits = braid__random(&random);
    blocks[i] = braid__resize(NULL, 1 + bits % (1u << (1 + (bits >> 32) % SIZE_BITS)), 1);
  }
  for (size_t i = 0; i < BLOCKS; i++) {
    void **chosen = &blocks[braid__random(&random) % BLOCKS];
    free(*chosen);
    *chosen = NULL;
  }
} // NOLINT(clang-analyzer-unix.Malloc): what is left keeps the holes apart.

/* Unlike text, bytecode keeps the order of uses. Returns the op itself if there can be no copy. */
static MlirOperation copy_to_new_context(const Check *check) {
  const BraidDeterminismOptions *options = check->options;
  MlirContext context =
      options->make_context ? options->make_context(options->data) : (MlirContext){NULL};
  if (mlirContextIsNull(context))
    return check->op;
  mlirContextEnableMultithreading(context, false);
  Text bytecode = {0};
  mlirOperationWriteBytecode(check->op, braid__collect, &bytecode);
  MlirStringRef aligned = {braid__aligned_copy(braid__text_ref(&bytecode)), bytecode.length};
  free(bytecode.data);
  MlirOperation copy = mlirOperationCreateParse(context, aligned, braid__ref(""));
  return mlirOperationIsNull(copy) ? check->op : copy;
}

static BraidRunner *make_runner(const Check *check, const Setup *setup, MlirContext context) {
  BraidSchedulerOptions scheduling = {.workers = setup->schedule ? EXPLORED_WORKERS : 1};
  if (setup->scheduling)
    scheduling = *setup->scheduling;
  scheduling.ignores_jobserver = true; /* whose descriptors the fork has lost */
  BraidRunner *runner =
      braid_runner_create_like(braid_scheduler_create(&scheduling), check->runner);
  braid_runner_set_splitting(runner, check->splitting);
  runner->discards_instances = setup->uses_new_instances;
  if (scheduling.workers > 1)
    braid_runner_attach(runner, context);
  if (braid__has_host_actions(context))
    braid__context_set_action_hooks(context, NULL);
  return runner;
}

static void run_passes(const Check *check, const Setup *setup, Trial *trial) {
  Outcome *outcome = &trial->outcome;
  mlirContextEnableMultithreading(mlirOperationGetContext(check->op), false);
  if (setup->shuffle)
    shuffle_heap(setup->shuffle);
  MlirOperation op = setup->uses_new_context ? copy_to_new_context(check) : check->op;
  MlirContext context = mlirOperationGetContext(op);
  mlirContextAttachDiagnosticHandler(context, note_diagnostic, &outcome->diagnostics, NULL);
  BraidRunner *runner = make_runner(check, setup, context);

  Exploration exploration = {setup->schedule, 2 * check->usual_ns + PATIENCE_NS,
                             .census = setup->is_detailed ? &trial->census : NULL};
  if (setup->schedule)
    braid__runner_explore(runner, &exploration, 0);
  if (setup->fuses)
    runner->num_bystanders = runner->num_instruments;
  Recorder recorder = {trial, .printing = PTHREAD_MUTEX_INITIALIZER};
  if (setup->is_detailed)
    braid_runner_instrument(runner, &(BraidInstrument){.after_pass = after_pass,
                                                       .after_pass_failed = after_pass,
                                                       .data = &recorder});
  outcome->watch.budget = setup->watch_budget;
  if (setup->watch_budget)
    braid__watch_begin(&outcome->watch, runner, op);
  bool succeeded = mlirLogicalResultIsSuccess(braid_runner_run(runner, check->pipeline, op));
  if (setup->watch_budget)
    braid__watch_end(&outcome->watch);

  outcome->result = braid__hash_result(op, succeeded);
  outcome->waits = exploration.waits;
  Text bytecode = {0};
  if (succeeded && setup->watch_budget && check->options->make_context)
    mlirOperationWriteBytecode(op, braid__collect, &bytecode);
  trial->bytecode = braid__text_ref(&bytecode);
}

/* A fork sends pieces, each with its length. A structure goes as its bytes, and the texts that it
 * points to follow. */

#define TEXTS_OF(culprit) \
  {&(culprit)->pass, &(culprit)->op, &(culprit)->symbol, &(culprit)->location}

static void send_piece(Text *out, const void *bytes, size_t length) {
  braid__text_add(out, (const char *)&length, sizeof length);
  braid__text_add(out, bytes, length);
}

static MlirStringRef receive_piece(const char **next) {
  MlirStringRef piece = {.data = *next + sizeof piece.length};
  memcpy(&piece.length, *next, sizeof piece.length);
  *next = piece.data + piece.length;
  return piece;
}

/* Returns a copy for free(), and sets `*count`. */
static void *receive_array(const char **next, size_t size, size_t *count) {
  MlirStringRef piece = receive_piece(next);
  *count = piece.length / size;
  return braid__aligned_copy(piece);
}

static void send_texts(Text *out, const Culprit *culprit) {
  const MlirStringRef *texts[] = TEXTS_OF(culprit);
  for (size_t i = 0; i < BRAID_COUNT(texts); i++)
    send_piece(out, texts[i]->data, texts[i]->length);
}

static void receive_texts(const char **next, Culprit *culprit) {
  MlirStringRef *texts[] = TEXTS_OF(culprit);
  for (size_t i = 0; i < BRAID_COUNT(texts); i++) {
    MlirStringRef piece = receive_piece(next);
    texts[i]->data = texts[i]->data ? piece.data : NULL;
  }
}

typedef struct Request {
  const Check *check;
  Setup setup;
} Request;

static void run_and_send(void *data, Text *out) {
  const Request *request = data;
  uint64_t start_ns = braid__wall_ns();
  Trial trial = {0};
  run_passes(request->check, &request->setup, &trial);
  trial.outcome.ns = braid__wall_ns() - start_ns;
  send_piece(out, &trial.outcome, sizeof(Outcome));
  send_texts(out, &trial.outcome.watch.undeclared);
  send_texts(out, &trial.outcome.watch.declared);
  send_piece(out, trial.entries.items, trial.entries.count * sizeof(Entry));
  BRAID_EACH (entry, trial.entries)
    send_texts(out, &entry->culprit);
  send_piece(out, trial.census.tasks.items, trial.census.tasks.count * sizeof(CountedTask));
  send_piece(out, trial.census.summaries.data, trial.census.summaries.length);
  send_piece(out, trial.bytecode.data, trial.bytecode.length);
}

/* In the process that checks */

Trial braid__trial_start(const Check *check, Setup setup) {
  if (braid__is_cancelled(check->runner))
    return (Trial){.forked.error = ECANCELED};
  return (Trial){
      .forked = braid__fork_start(run_and_send, &(Request){check, setup}, check->options->fork)};
}

void braid__trial_finish(Check *check, Trial *trial) {
  trial->end = braid__fork_finish(trial->forked, check->usual_ns, &trial->from_fork);
  check->lacks_forks |= trial->end == FORK_NOT_STARTED;
  if (trial->end != FORK_RETURNED)
    return;
  const char *next = trial->from_fork.data;
  memcpy(&trial->outcome, receive_piece(&next).data, sizeof(Outcome));
  receive_texts(&next, &trial->outcome.watch.undeclared);
  receive_texts(&next, &trial->outcome.watch.declared);
  trial->entries.items = receive_array(&next, sizeof(Entry), &trial->entries.count);
  BRAID_EACH (entry, trial->entries)
    receive_texts(&next, &entry->culprit);
  Census *census = &trial->census;
  census->tasks.items = receive_array(&next, sizeof(CountedTask), &census->tasks.count);
  census->summaries.data = receive_array(&next, 1, &census->summaries.length);
  trial->bytecode = receive_piece(&next);
  check->usual_ns = check->usual_ns ? check->usual_ns : trial->outcome.ns;
}

Trial braid__trial_run(Check *check, Setup setup) {
  Trial trial = braid__trial_start(check, setup);
  braid__trial_finish(check, &trial);
  return trial;
}

void braid__trial_destroy(Trial *trial) {
  braid__census_destroy(&trial->census);
  free(trial->entries.items);
  free(trial->from_fork.data);
}

const Culprit *braid__first_difference(const Trial *a, const Trial *b) {
  if (a->entries.count == 0 || b->entries.count == 0)
    return NULL;
  size_t i = 0;
  while (i < a->entries.count && i < b->entries.count &&
         a->entries.items[i].hash == b->entries.items[i].hash)
    i++;
  if (i < a->entries.count)
    return &a->entries.items[i].culprit;
  return i < b->entries.count ? &b->entries.items[i].culprit : NULL;
}

bool braid__trials_agree(const Trial *a, const Trial *b) {
  return a->end == b->end && a->outcome.result == b->outcome.result &&
         a->outcome.diagnostics == b->outcome.diagnostics && !braid__first_difference(a, b);
}

bool braid__trial_agrees(Check *check, const Trial *reference, Setup setup) {
  Trial trial = braid__trial_run(check, setup);
  bool agrees = braid__trials_agree(reference, &trial);
  braid__trial_destroy(&trial);
  return agrees;
}
