/* Checking that a pipeline's result does not depend on the schedule. Each step rules out a cause,
 * so that a later one blames the right thing:
 *
 *   1. A serial run is watched for writes outside an op. The others are compared with it.
 *   2. The empty schedule is explored. It has the same order, but is split, and on other threads.
 *   3. Drawn schedules are explored.
 *   4. The empty schedule is explored with split passes fused, so that a later pass on one shard
 *      comes before an earlier pass on the next.
 *   5. Workers run freely, for races that lie between two boundaries. Parsing and printing are
 *      tried in the same way.
 *
 * A difference is put down to the schedule only if serial runs agree wherever their objects lie. */
#include "braid/policy.h"
#include "check/io.h"
#include "check/race.h"
#include "exec/actions.h"
#include "exec/exploration.h"

enum {
  /* A few seconds of walking, which names the culprit at once in all but large modules. */
  WATCH_BUDGET = 30 * 1000 * 1000,
  /* Serial runs that must agree before the schedule is blamed. */
  SHUFFLES = 4,
};

static const char *const policies[] = {"steal", "fifo", "static"};

/* With no culprit, it is the pipeline's doing. */
static void blame(const Check *check, const Culprit *culprit, MlirDiagnosticSeverity severity,
                  const char *charge) {
  Text subject = {0};
  if (culprit)
    braid__name_pass(&subject, culprit);
  braid_emit(braid__culprit_location(culprit, check->op), severity, "%s %s",
             culprit ? braid__text_string(&subject) : "the pipeline", charge);
  free(subject.data);
}

static void refuse(const Check *check, const Trial *trial, const char *when) {
  braid_emit(mlirOperationGetLocation(check->op), MlirDiagnosticError, "%s %s",
             braid__describe_end(trial), when);
}

static bool check_stray_writes(Check *check, Trial *reference) {
  *reference = braid__trial_run(check, (Setup){.watch_budget = WATCH_BUDGET, .is_detailed = true});
  if (reference->outcome.watch.has_missed) {
    braid__trial_destroy(reference);
    check->usual_ns = 0;
    *reference = braid__trial_run(check, (Setup){.watch_budget = UINT64_MAX, .is_detailed = true});
  }
  const Watch *watch = &reference->outcome.watch;
  if (reference->end != FORK_RETURNED)
    refuse(check, reference, "even in a serial run; leave out the check of determinism to see why");
  if (watch->declared.pass.data)
    blame(check, &watch->declared, MlirDiagnosticWarning,
          "changed IR outside that op; it is known to, so it does not run in parallel");
  if (watch->undeclared.pass.data)
    blame(check, &watch->undeclared, MlirDiagnosticError, "changed IR outside that op");
  return reference->end == FORK_RETURNED && !watch->undeclared.pass.data;
}

static Setup moved(unsigned shuffle) {
  return (Setup){.shuffle = shuffle, .uses_new_context = true, .is_detailed = true};
}

/* Returns whether it has found that serial runs differ, and said so. */
static bool blame_addresses(Check *check) {
  Trial first = braid__trial_run(check, moved(1));
  bool differs = false;
  for (unsigned i = 2; i <= SHUFFLES && !differs; i++) {
    Trial other = braid__trial_run(check, moved(i));
    differs = !braid__trials_agree(&first, &other) && !check->lacks_forks;
    if (differs)
      blame(check, braid__first_difference(&first, &other), MlirDiagnosticError,
            "gave another result on a second try; two serial runs differ too, so threads are not "
            "the cause");
    braid__trial_destroy(&other);
  }
  braid__trial_destroy(&first);
  return differs;
}

/* No trial follows this, so it may change the settings. */
static void blame_trial(Check *check, const Trial *reference, const Trial *trial, Setup setup,
                        const char *how) {
  if (trial->end != FORK_RETURNED) {
    char *when = braid__format("%s, but not serially", how);
    refuse(check, trial, when);
    free(when);
    return;
  }
  if (blame_addresses(check))
    return;
  const Culprit *culprit = braid__first_difference(reference, trial);
  bool may_be_split = check->splitting != BRAID_SPLIT_NEVER &&
                      (!culprit || braid__ref_is(culprit->op, "builtin.module"));
  check->splitting = BRAID_SPLIT_NEVER;
  char *charge = may_be_split && setup.schedule && braid__trial_agrees(check, reference, setup)
                     ? braid__format("gave another result in shards; it agrees when it runs whole, "
                                     "so it must not be split")
                     : braid__format("gave another result %s than serially%s", how,
                                     setup.schedule ? ""
                                                    : "; the cause may be any pass that ran at the "
                                                      "same time");
  blame(check, culprit, MlirDiagnosticError, charge);
  free(charge);
}

static bool explore(Check *check, const Trial *reference, BraidDeterminismReport *report) {
  Setup in_order = {&(Schedule){0}, .is_detailed = true};
  Trial census = braid__trial_run(check, in_order);
  bool holds = braid__trials_agree(reference, &census);
  if (!holds) {
    blame_trial(check, reference, &census, in_order, "on other threads");
  } else {
    check->usual_ns = census.outcome.ns;
    Schedule schedule = braid__find_race(check, reference, &census, report);
    holds = !schedule.items;
    if (!holds && !blame_addresses(check))
      braid__report_race(check, reference, &census, &schedule);
    free(schedule.items);
  }
  braid__trial_destroy(&census);
  return holds;
}

static bool check_fusion(Check *check, const Trial *reference) {
  if (check->splitting == BRAID_SPLIT_NEVER ||
      braid__trial_agrees(check, reference, (Setup){&(Schedule){0}, .fuses = true}))
    return true;
  if (!blame_addresses(check))
    blame(check, NULL, MlirDiagnosticError,
          "gave another result when its split passes were fused; so they share state, and must not "
          "all be split");
  return false;
}

typedef struct IoRequest {
  const Check *check;
  MlirStringRef result;
  const BraidSchedulerOptions *scheduling;
} IoRequest;

/* Passes may bring in dialects that the input does not have. */
static void try_io(void *data, Text *out) {
  const IoRequest *request = data;
  Text input = {0};
  mlirOperationWriteBytecode(request->check->op, braid__collect, &input);
  const MlirStringRef modules[] = {braid__text_ref(&input), request->result};
  for (size_t i = 0; i < BRAID_COUNT(modules) && modules[i].length > 0 && out->length == 0; i++) {
    char *aligned = braid__aligned_copy(modules[i]);
    char *problem = braid__check_io(mlirStringRefCreate(aligned, modules[i].length),
                                    request->check->options, request->scheduling);
    braid__text_puts(out, problem ? problem : "");
    free(problem);
    free(aligned);
  }
  free(input.data);
}

static bool check_io(const IoRequest *request) {
  Text problem = {0};
  if (braid__fork_finish(braid__fork_start(try_io, (void *)request, request->check->options->fork),
                         0, &problem) != FORK_RETURNED)
    braid__text_puts(&problem, "parsing or printing crashed in parallel, so a dialect that is "
                               "declared safe is not");
  if (problem.length > 0)
    braid_emit(mlirOperationGetLocation(request->check->op), MlirDiagnosticError, "%s",
               braid__text_string(&problem));
  free(problem.data);
  return problem.length == 0;
}

static bool run_freely(Check *check, const Trial *reference, const Trial *moved_reference,
                       unsigned seed) {
  const char *policy = policies[seed - 1];
  unsigned workers = BRAID_MAX(braid_scheduler_workers(check->runner->scheduler), EXPLORED_WORKERS);
  BraidSchedulerOptions scheduling = {workers, braid_policy_find(policy), .seed = seed,
                                      .ignores_jobserver = true};
  if (check->options->make_context &&
      !check_io(&(IoRequest){check, reference->bytecode, &scheduling}))
    return false;
  Setup setup = moved(1 + seed);
  setup.scheduling = &scheduling;
  Trial trial = braid__trial_run(check, setup);
  bool holds = braid__trials_agree(moved_reference, &trial);
  char *how = braid__format("with -j%u --sched=%s --sched-seed=%u", workers, policy, seed);
  if (!holds)
    blame_trial(check, moved_reference, &trial, setup, how);
  free(how);
  braid__trial_destroy(&trial);
  return holds;
}

/* A copy in a new context is compared only with another, in case bytecode loses something. */
static bool run_all_freely(Check *check, const Trial *reference, BraidDeterminismReport *report) {
  unsigned asked = check->options->schedules;
  report->free_running = asked && asked < BRAID_COUNT(policies) ? asked : BRAID_COUNT(policies);
  Trial moved_reference = braid__trial_run(check, moved(1));
  bool holds = moved_reference.end == FORK_RETURNED;
  if (!holds)
    refuse(check, &moved_reference, "in a second serial run");
  for (unsigned seed = 1; holds && seed <= report->free_running; seed++)
    holds = run_freely(check, reference, &moved_reference, seed);
  braid__trial_destroy(&moved_reference);
  return holds;
}

MlirLogicalResult braid_runner_check_determinism(BraidRunner *runner, BraidPipeline *pipeline,
                                                 MlirOperation op,
                                                 const BraidDeterminismOptions *options) {
  BraidDeterminismOptions given = BRAID_OR_ZERO(options);
  Check check = {runner, pipeline, op, .options = &given};
  check.splitting = runner->splitting == BRAID_SPLIT_NEVER ? BRAID_SPLIT_NEVER : BRAID_SPLIT_ALWAYS;
  BraidDeterminismReport report = {0};
  Trial reference;
  bool holds = check_stray_writes(&check, &reference) && explore(&check, &reference, &report) &&
               check_fusion(&check, &reference) && run_all_freely(&check, &reference, &report);
  /* The host's handler of actions may skip passes in the real run. */
  report.result =
      braid__has_host_actions(mlirOperationGetContext(op)) ? 0 : reference.outcome.result;
  if (given.report)
    *given.report = report;
  braid__trial_destroy(&reference);
  return braid__result(holds);
}

static unsigned percent(double chance) { return BRAID_MIN((unsigned)(100 * chance), 99); }

void braid_determinism_describe(const BraidDeterminismReport *report, MlirStringCallback write,
                                void *data) {
  Text text = {0};
  unsigned count = report->explored + report->free_running;
  braid__text_printf(&text, "%u schedule%s gave the result of a serial run.", count,
                     count == 1 ? "" : "s");
  if (report->explored > 0)
    braid__text_printf(&text,
                       " %u of them held %zu tasks at %zu boundaries, which finds a race of two "
                       "events with a chance of at least %u%%, and of three with %u%%.",
                       report->explored, report->tasks, report->boundaries,
                       percent(report->chance_of_two), percent(report->chance_of_three));
  else
    braid__text_puts(&text, " No two passes could have run at once.");
  if (report->waits > 0)
    braid__text_puts(&text, " Where tasks waited for each other, fewer orders were possible.");
  write(braid__text_ref(&text), data);
  free(text.data);
}

MlirLogicalResult braid_determinism_confirm(const BraidDeterminismReport *report, MlirOperation op,
                                            MlirLogicalResult outcome) {
  if (!report->result ||
      report->result == braid__hash_result(op, mlirLogicalResultIsSuccess(outcome)))
    return outcome;
  braid_emit(mlirOperationGetLocation(op), MlirDiagnosticError,
             "the real run gave another result than a serial one, though the check's own schedules "
             "did not; so passes race between two boundaries, or depend on addresses or on time");
  return mlirLogicalResultFailure();
}
