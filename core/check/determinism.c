/* Checking that a pipeline's result does not depend on the schedule.
 *
 * The first entry in which two trials differ is the first pass to go astray. */
#include "braid/io.h"
#include "braid/policy.h"
#include "braid/split.h"
#include "bridge/context.h"
#include "check/io.h"
#include "check/trial.h"

enum {
  /* A few seconds of walking, which names the culprit at once in all but large modules. */
  WATCH_BUDGET = 30 * 1000 * 1000,
  /* Passes that share state meet it differently only if there are several instances. */
  MIN_WORKERS = 4,
};

static const BraidSchedulerOptions serial = {.workers = 1};

/* The culprit is from a trial's context, and the diagnostic goes to the op's. */
static void blame(const Check *check, const Culprit *culprit, MlirDiagnosticSeverity severity,
                  const char *charge) {
  char *place = braid__copy_string(culprit->location.data, culprit->location.length);
  MlirAttribute location =
      mlirAttributeParseGet(mlirOperationGetContext(check->op), braid__ref(place));
  free(place);
  bool is_named = culprit->symbol.data;
  braid_emit(location.ptr ? mlirLocationFromAttribute(location)
                          : mlirOperationGetLocation(check->op),
             severity, "pass '%.*s' on '%.*s'%s%.*s %s", BRAID_REF_ARGS(culprit->pass),
             BRAID_REF_ARGS(culprit->op), is_named ? " @" : "",
             BRAID_REF_ARGS(is_named ? culprit->symbol : braid__ref("")), charge);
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

static void refuse(const Check *check, const char *why_in_fork) {
  braid_emit(mlirOperationGetLocation(check->op), MlirDiagnosticError, "%s",
             check->options->make_context
                 ? "cannot check determinism: the IR does not read back from bytecode"
                 : why_in_fork);
}

/* Runs the serial trial that the others are compared with. */
static bool check_stray_writes(Check *check, Trial *reference) {
  Watch watch = {.budget = WATCH_BUDGET};
  *reference = braid__trial_run(check, &serial, &watch);
  if (watch.has_missed) {
    braid__trial_end(reference);
    watch = (Watch){.budget = UINT64_MAX};
    *reference = braid__trial_run(check, &serial, &watch);
  }
  if (!reference->is_complete)
    refuse(check, "cannot check determinism: the passes crash or exit even in a serial run; leave "
                  "out the check to see why");
  if (watch.declared.pass.data)
    blame(check, &watch.declared, MlirDiagnosticWarning,
          "changed IR outside that op; it is known to, so it does not run in parallel");
  if (watch.undeclared.pass.data)
    blame(check, &watch.undeclared, MlirDiagnosticError, "changed IR outside that op");
  return reference->is_complete && !watch.undeclared.pass.data;
}

static bool agrees(Check *check, const Trial *reference, const BraidSchedulerOptions *scheduling) {
  Trial trial = braid__trial_run(check, scheduling, NULL);
  bool is_same = trial.is_complete && !first_difference(reference, &trial);
  braid__trial_end(&trial);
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
  /* A fork has lost the descriptors of make's jobserver. */
  scheduling.ignores_jobserver = !check->options->make_context;
  if (check->options->make_context && !check_io(check, &scheduling))
    return false;
  Trial trial = braid__trial_run(check, &scheduling, NULL);
  if (!trial.is_complete) {
    char *crash =
        braid__format("the passes crashed with -j%u --sched=%s --sched-seed=%u, but not serially",
                      workers, policy, seed);
    refuse(check, crash);
    free(crash);
  }
  const Culprit *culprit = trial.is_complete ? first_difference(reference, &trial) : NULL;
  if (culprit) {
    char *charge =
        braid__format("gave another result with -j%u --sched=%s --sched-seed=%u than serially%s",
                      workers, policy, seed, find_cause(check, reference, culprit, &scheduling));
    blame(check, culprit, MlirDiagnosticError, charge);
    free(charge);
  }
  braid__trial_end(&trial);
  return trial.is_complete && !culprit;
}

MlirLogicalResult braid_runner_check_determinism(BraidRunner *runner, BraidPipeline *pipeline,
                                                 MlirOperation op,
                                                 const BraidDeterminismOptions *options) {
  BraidDeterminismOptions given = BRAID_OR_ZERO(options);
  Check check = {runner, pipeline, op, .options = &given};
  check.splitting =
      braid_runner_splitting(runner) == BRAID_SPLIT_NEVER ? BRAID_SPLIT_NEVER : BRAID_SPLIT_ALWAYS;
  if (given.make_context)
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
  braid__trial_end(&reference);
  free(aligned);
  free(check.result.data);
  return braid__result(holds);
}
