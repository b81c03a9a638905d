/* Checking that a pipeline's result does not depend on the schedule.
 *
 * Each trial lists a hash of what each pass left of its op, and of the diagnostics before it. The
 * entries go through the transcript, so every list is in the order of a serial run, and the first
 * place where two differ is the first pass to go astray. */
#include "braid/policy.h"
#include "check/trespass.h"
#include "exec/run.h"
#include "io/bridge/source.h"
#include "support/hash.h"

enum {
  /* A few seconds of walking, which names the culprit at once in all but large modules. */
  WATCH_BUDGET = 30 * 1000 * 1000,
  /* Passes that share state meet it differently only if there are several instances. */
  MIN_WORKERS = 4,
};

typedef struct Trial Trial;

typedef struct Entry {
  Trial *trial;
  Culprit culprit;
  uint64_t hash;
} Entry;

struct Trial {
  BraidSchedulerOptions scheduling; /* one worker means no threads at all */
  BRAID_ARRAY(Entry) entries;
  Text diagnostics; /* since the last entry */
};

typedef struct Check {
  BraidRunner *runner;
  BraidPipeline *pipeline;
  MlirOperation op;
} Check;

static void mix_in(MlirStringRef text, void *data) {
  uint64_t *hash = data;
  *hash = braid__mix(*hash) ^ braid__hash_bytes(text.data, text.length);
}

static MlirLogicalResult keep_diagnostic(MlirDiagnostic diagnostic, void *data) {
  Trial *trial = data;
  mlirLocationPrint(mlirDiagnosticGetLocation(diagnostic), braid__collect, &trial->diagnostics);
  mlirDiagnosticPrint(diagnostic, braid__collect, &trial->diagnostics);
  return mlirLogicalResultSuccess();
}

static void take_turn(void *data, bool wanted) {
  Entry *entry = data;
  Trial *trial = entry->trial;
  if (wanted) {
    mix_in(braid__text_ref(&trial->diagnostics), &entry->hash);
    trial->diagnostics.length = 0;
    BRAID_PUSH(trial->entries, *entry);
  }
  free(entry);
}

static void after_pass(const BraidScope *scope, BraidScopeState *state, void *trial) {
  (void)state;
  Entry *entry = BRAID_NEW(Entry);
  *entry = (Entry){trial, braid__culprit_of(scope), braid_scope_failed(scope)};
  /* The generic form needs no verifier. */
  MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
  mlirOpPrintingFlagsPrintGenericOpForm(flags);
  mlirOpPrintingFlagsUseLocalScope(flags);
  braid__print_buffered(braid_scope_op(scope), flags, mix_in, &entry->hash);
  mlirOpPrintingFlagsDestroy(flags);
  braid_emit_in_order(take_turn, entry);
}

/* `watch` may be null. Returns whether it missed a trespass. */
static bool run_trial(const Check *check, Trial *trial, Watch *watch) {
  MlirContext context = mlirOperationGetContext(check->op);
  MlirOperation copy = mlirOperationClone(check->op);
  BraidScheduler *scheduler = braid_scheduler_create(&trial->scheduling);
  BraidRunner *runner = braid_runner_create(scheduler, &check->runner->options);
  braid_runner_set_verifier(runner, !check->runner->skips_verifier);
  braid_runner_instrument(runner, &(BraidInstrument){.after_pass = after_pass,
                                                     .after_pass_failed = after_pass,
                                                     .data = trial,
                                                     .reads_failed_ir = true});
  if (watch) {
    watch->root = copy;
    braid__watch_begin(watch, runner);
  }
  mlirContextEnableMultithreading(context, false);
  if (trial->scheduling.workers > 1)
    braid_runner_attach(runner, context);
  MlirDiagnosticHandlerID handler =
      mlirContextAttachDiagnosticHandler(context, keep_diagnostic, trial, NULL);

  braid_runner_run(runner, check->pipeline, copy);

  mlirContextDetachDiagnosticHandler(context, handler);
  mlirContextEnableMultithreading(context, false);
  braid_runner_destroy(runner);
  braid_scheduler_destroy(scheduler);
  bool missed = watch && braid__watch_missed(watch);
  mlirOperationDestroy(copy);
  free(trial->diagnostics.data);
  return missed;
}

/* Runs a trial, and returns the first pass in which it departs from `reference`, if any. */
static Culprit first_difference(const Check *check, const Trial *reference,
                                BraidSchedulerOptions scheduling) {
  Trial trial = {.scheduling = scheduling};
  run_trial(check, &trial, NULL);
  const Entry *ours = reference->entries.items, *theirs = trial.entries.items;
  size_t i = 0;
  while (i < reference->entries.count && i < trial.entries.count &&
         ours[i].hash == theirs[i].hash && ours[i].culprit.pass.data == theirs[i].culprit.pass.data)
    i++;
  Culprit culprit = {0};
  if (i < reference->entries.count)
    culprit = ours[i].culprit;
  else if (i < trial.entries.count)
    culprit = theirs[i].culprit;
  free(trial.entries.items);
  return culprit;
}

static const BraidSchedulerOptions serial = {.workers = 1};

static bool check_trespass(const Check *check, Trial *reference) {
  Watch watch = {.budget = WATCH_BUDGET};
  if (run_trial(check, reference, &watch)) {
    Trial again = {.scheduling = serial};
    watch = (Watch){.budget = UINT64_MAX};
    run_trial(check, &again, &watch);
    free(again.entries.items);
  }
  if (watch.declared.pass.data)
    braid__blame(&watch.declared, MlirDiagnosticWarning,
                 "changed IR outside that op; it is known to, so it does not run in parallel");
  if (watch.trespasser.pass.data)
    braid__blame(&watch.trespasser, MlirDiagnosticError, "changed IR outside that op");
  return !watch.trespasser.pass.data;
}

static bool check_schedule(const Check *check, const Trial *reference, unsigned seed) {
  static const char *const policies[] = {"steal", "fifo", "static"};
  const char *policy = policies[(seed - 1) % BRAID_COUNT(policies)];
  unsigned workers = BRAID_MAX(braid_scheduler_workers(check->runner->scheduler), MIN_WORKERS);
  Culprit culprit = first_difference(
      check, reference,
      (BraidSchedulerOptions){workers, .policy = braid_policy_find(policy), .seed = seed});
  if (!culprit.pass.data)
    return true;
  Culprit unthreaded = first_difference(check, reference, serial);
  char *charge = braid__format(
      "gave another result with -j%u --sched=%s --sched-seed=%u than serially%s", workers, policy,
      seed,
      unthreaded.pass.data ? "; two serial runs differ too, so threads are not the cause" : "");
  braid__blame(&culprit, MlirDiagnosticError, charge);
  free(charge);
  return false;
}

MlirLogicalResult braid_runner_check_determinism(BraidRunner *runner, BraidPipeline *pipeline,
                                                 MlirOperation op, unsigned schedules) {
  MlirContext context = mlirOperationGetContext(op);
  bool was_multithreaded = braid__context_is_multithreaded(context);
  Check check = {runner, pipeline, op};
  Trial reference = {.scheduling = serial};
  /* A trespasser could crash a parallel run, so none is tried. */
  bool holds = check_trespass(&check, &reference);
  for (unsigned i = 0; holds && i < schedules; i++)
    holds = check_schedule(&check, &reference, i + 1);
  free(reference.entries.items);
  if (was_multithreaded)
    braid_runner_attach(runner, context);
  return braid__result(holds);
}
