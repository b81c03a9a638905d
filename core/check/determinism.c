/* Checking that a pipeline's result does not depend on the schedule.
 *
 * Each trial lists a hash of what each pass left of its op, and of the diagnostics before it. The
 * entries go through braid_emit_in_order, so every list is in the order of a serial run, and the
 * first place where two differ is the first pass to go astray. */
#include "braid/io.h"
#include "braid/policy.h"
#include "braid/split.h"
#include "bridge/context.h"
#include "check/io.h"
#include "check/stray_writes.h"
#include "support/hash.h"

#include <pthread.h>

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
  Text ir; /* kept only if it names a resource, whose name is final only in its turn */
} Entry;

struct Trial {
  MlirContext context;
  BRAID_ARRAY(Entry) entries;
  Text diagnostics;         /* since the last entry */
  pthread_mutex_t printing; /* so that a printer's race is not taken for a pass's */
};

typedef struct Check {
  BraidRunner *runner;
  BraidPipeline *pipeline;
  MlirOperation op;
  const BraidDeterminismOptions *options;
  Text bytecode; /* of the op; unlike text, it keeps the order of uses */
  Text result;   /* the same of what the serial trial left, if that succeeded */
  BraidSplitting splitting;
  bool could_copy;
} Check;

static const BraidSchedulerOptions serial = {.workers = 1};

/* The culprit is from a trial's context, and the diagnostic goes to the op's. */
static void blame(const Check *check, const Culprit *culprit, MlirDiagnosticSeverity severity,
                  const char *charge) {
  Text place = {0};
  mlirLocationPrint(culprit->location, braid__collect, &place);
  MlirAttribute location = mlirAttributeParseGet(mlirOperationGetContext(check->op),
                                                 braid__ref(braid__text_string(&place)));
  free(place.data);
  bool is_named = culprit->symbol.data;
  braid_emit(location.ptr ? mlirLocationFromAttribute(location)
                          : mlirOperationGetLocation(check->op),
             severity, "pass '%.*s' on '%.*s'%s%.*s %s", BRAID_REF_ARGS(culprit->pass),
             BRAID_REF_ARGS(culprit->op), is_named ? " @" : "",
             BRAID_REF_ARGS(is_named ? culprit->symbol : braid__ref("")), charge);
}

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
  Text ir = {0};
  braid_rename_resources(braid__text_ref(&entry->ir), braid__collect, &ir);
  mix_in(braid__text_ref(&ir), &entry->hash);
  free(ir.data);
  free(entry->ir.data);
  if (wanted) {
    mix_in(braid__text_ref(&trial->diagnostics), &entry->hash);
    trial->diagnostics.length = 0;
    BRAID_PUSH(trial->entries, *entry);
  }
  free(entry);
}

/* The generic form needs no verifier. */
static void note_ir(Entry *entry, MlirOperation op) {
  MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
  mlirOpPrintingFlagsPrintGenericOpForm(flags);
  mlirOpPrintingFlagsUseLocalScope(flags);
  pthread_mutex_lock(&entry->trial->printing);
  braid_op_print(op, flags, braid__collect, &entry->ir);
  pthread_mutex_unlock(&entry->trial->printing);
  mlirOpPrintingFlagsDestroy(flags);
  if (strstr(braid__text_string(&entry->ir), "dense_resource<"))
    return;
  mix_in(braid__text_ref(&entry->ir), &entry->hash);
  free(entry->ir.data);
  entry->ir = (Text){0};
}

/* What a failed pass leaves is not promised: its loop may have got further on one schedule. */
static void after_pass(const BraidScope *scope, BraidScopeState *state, void *trial) {
  (void)state;
  Entry *entry = BRAID_NEW(Entry);
  *entry = (Entry){trial, braid__culprit_of(scope), .hash = braid_scope_failed(scope)};
  mix_in(braid_scope_name(scope), &entry->hash);
  if (!braid_scope_failed(scope))
    note_ir(entry, braid_scope_op(scope));
  braid_emit_in_order(take_turn, entry);
}

/* One worker means no threads at all. `watch` may be null. */
static void run_on_copy(Check *check, Trial *trial, MlirOperation copy,
                        const BraidSchedulerOptions *scheduling, Watch *watch) {
  BraidScheduler *scheduler = braid_scheduler_create(scheduling);
  BraidRunner *runner = braid_runner_create_like(scheduler, check->runner);
  braid_runner_set_splitting(runner, check->splitting);
  braid_runner_instrument(
      runner,
      &(BraidInstrument){.after_pass = after_pass, .after_pass_failed = after_pass, .data = trial});
  if (watch)
    braid__watch_begin(watch, runner, copy);
  if (scheduling->workers > 1)
    braid_runner_attach(runner, trial->context);
  bool succeeded = mlirLogicalResultIsSuccess(braid_runner_run(runner, check->pipeline, copy));
  if (watch)
    braid__watch_end(watch);
  if (watch && succeeded && check->result.length == 0)
    mlirOperationWriteBytecode(copy, braid__collect, &check->result);
  mlirContextEnableMultithreading(trial->context, false);
  braid_runner_destroy(runner);
  braid_scheduler_destroy(scheduler);
}

static void run_trial(Check *check, Trial *trial, const BraidSchedulerOptions *scheduling,
                      Watch *watch) {
  *trial = (Trial){.context = check->options->make_context(check->options->data),
                   .printing = PTHREAD_MUTEX_INITIALIZER};
  MlirOperation copy = {NULL};
  if (!mlirContextIsNull(trial->context)) {
    mlirContextEnableMultithreading(trial->context, false);
    mlirContextAttachDiagnosticHandler(trial->context, keep_diagnostic, trial, NULL);
    copy =
        mlirOperationCreateParse(trial->context, braid__text_ref(&check->bytecode), braid__ref(""));
  }
  check->could_copy &= !mlirOperationIsNull(copy);
  if (mlirOperationIsNull(copy))
    return;
  run_on_copy(check, trial, copy, scheduling, watch);
  mlirOperationDestroy(copy);
}

static void end_trial(Trial *trial) {
  if (!mlirContextIsNull(trial->context))
    mlirContextDestroy(trial->context);
  free(trial->entries.items);
  free(trial->diagnostics.data);
}

/* Returns the first pass in which two trials part, or null. */
static const Culprit *first_difference(const Trial *a, const Trial *b) {
  size_t i = 0;
  while (i < a->entries.count && i < b->entries.count &&
         a->entries.items[i].hash == b->entries.items[i].hash)
    i++;
  if (i < a->entries.count)
    return &a->entries.items[i].culprit;
  return i < b->entries.count ? &b->entries.items[i].culprit : NULL;
}

/* Runs the serial trial that the others are compared with. */
static bool check_stray_writes(Check *check, Trial *reference) {
  Watch watch = {.budget = WATCH_BUDGET};
  run_trial(check, reference, &serial, &watch);
  if (watch.has_missed) {
    end_trial(reference);
    watch = (Watch){.budget = UINT64_MAX};
    run_trial(check, reference, &serial, &watch);
  }
  if (watch.declared.pass.data)
    blame(check, &watch.declared, MlirDiagnosticWarning,
          "changed IR outside that op; it is known to, so it does not run in parallel");
  if (watch.undeclared.pass.data)
    blame(check, &watch.undeclared, MlirDiagnosticError, "changed IR outside that op");
  return check->could_copy && !watch.undeclared.pass.data;
}

static bool agrees(Check *check, const Trial *reference, const BraidSchedulerOptions *scheduling) {
  Trial trial;
  run_trial(check, &trial, scheduling, NULL);
  bool is_same = !first_difference(reference, &trial);
  end_trial(&trial);
  return is_same;
}

/* No trial follows this, so it may change the settings. */
static const char *find_cause(Check *check, const Trial *reference, const Culprit *culprit,
                              const BraidSchedulerOptions *scheduling) {
  if (!agrees(check, reference, &serial))
    return "; two serial runs differ too, so threads are not the cause";
  bool may_be_split =
      check->splitting != BRAID_SPLIT_NEVER && braid__ref_is(culprit->op, "builtin.module");
  check->splitting = BRAID_SPLIT_NEVER;
  return may_be_split && agrees(check, reference, scheduling)
             ? "; it agrees when it runs whole, so it must not be split"
             : "";
}

/* Passes may bring in dialects that the input does not have. */
static bool check_io(const Check *check, const BraidSchedulerOptions *scheduling) {
  char *problem = braid__check_io(braid__text_ref(&check->bytecode), check->options, scheduling);
  if (!problem && check->result.length > 0)
    problem = braid__check_io(braid__text_ref(&check->result), check->options, scheduling);
  if (problem)
    braid_emit(mlirOperationGetLocation(check->op), MlirDiagnosticError, "%s", problem);
  bool holds = !problem;
  free(problem);
  return holds;
}

static bool check_schedule(Check *check, const Trial *reference, unsigned seed) {
  static const char *const policies[] = {"steal", "fifo", "static"};
  const char *policy = policies[(seed - 1) % BRAID_COUNT(policies)];
  unsigned workers =
      BRAID_MAX(braid_scheduler_workers(braid_runner_scheduler(check->runner)), MIN_WORKERS);
  BraidSchedulerOptions scheduling = {workers, .policy = braid_policy_find(policy), .seed = seed};
  if (!check_io(check, &scheduling))
    return false;
  Trial trial;
  run_trial(check, &trial, &scheduling, NULL);
  const Culprit *culprit = check->could_copy ? first_difference(reference, &trial) : NULL;
  if (culprit) {
    char *charge =
        braid__format("gave another result with -j%u --sched=%s --sched-seed=%u than serially%s",
                      workers, policy, seed, find_cause(check, reference, culprit, &scheduling));
    blame(check, culprit, MlirDiagnosticError, charge);
    free(charge);
  }
  end_trial(&trial);
  return check->could_copy && !culprit;
}

MlirLogicalResult braid_runner_check_determinism(BraidRunner *runner, BraidPipeline *pipeline,
                                                 MlirOperation op,
                                                 const BraidDeterminismOptions *options) {
  BraidDeterminismOptions given = BRAID_OR_ZERO(options);
  Check check = {runner, pipeline, op, &given, .could_copy = true};
  check.splitting =
      braid_runner_splitting(runner) == BRAID_SPLIT_NEVER ? BRAID_SPLIT_NEVER : BRAID_SPLIT_ALWAYS;
  mlirOperationWriteBytecode(op, braid__collect, &check.bytecode);
  char *aligned = braid__aligned_copy(braid__text_ref(&check.bytecode));
  free(check.bytecode.data);
  check.bytecode.data = aligned;

  /* A pass that strays could crash a parallel run, so none is tried. The reference keeps its
   * context, so that no other trial gets the same addresses. */
  Trial reference;
  bool holds = check_stray_writes(&check, &reference);
  for (unsigned i = 0; holds && i < given.schedules; i++)
    holds = check_schedule(&check, &reference, i + 1);
  if (!check.could_copy)
    braid_emit(mlirOperationGetLocation(op), MlirDiagnosticError,
               "cannot check determinism: the IR does not read back from bytecode");
  end_trial(&reference);
  free(aligned);
  free(check.result.data);
  return braid__result(holds);
}
