#include "braid/harness.h"

#include "braid/gpu.h"
#include "braid/trace.h"
#include "exec/exploration.h"
#include "exit/signals.h"
#include "exit/streams.h"
#include "harness/calibrate.h"
#include "harness/files.h"
#include "harness/fingerprint.h"
#include "harness/history.h"
#include "harness/settings.h"
#include "harness/uniquer.h"
#include "output/sink.h"
#include "replay/replay.h"
#include "runner/runner.h"
#include "runtime/worker.h"
#include "support/cleanup.h"
#include "support/os.h"
#include "support/text.h"

#include <stdio.h>

/* In the replay of a race, for a task that may be spinning. */
static const uint64_t patience_ns = UINT64_C(30) * 1000 * 1000 * 1000;
/* And for one that may be waiting for a thread of the program's own, as for Python's GIL. */
static const uint64_t grace_ns = UINT64_C(200) * 1000 * 1000;

struct BraidHarness {
  /* From its creation. */
  Text command;
  uint64_t started_ns; /* on the wall clock, when the process began */
  bool owns_process, logs_trace;
  Problem *kept_problem; /* if it is not null, the first problem goes there, and none is printed */

  /* From its opening. Any may be null. */
  History *history;
  Replay *replay;
  Exploration race; /* has a schedule if that is what the replay is of */
  bool calibrates;
  BraidOutput *trace_file;
  BraidTrace *trace;
  Cleanup trace_salvage;
  BraidScheduler *scheduler;
  BraidRunner *runner;
};

BraidHarness *braid__harness_create_attached(char *const *argv, uint64_t started_ns,
                                             bool logs_trace) {
  BraidHarness *harness = BRAID_NEW(BraidHarness);
  harness->logs_trace = logs_trace;
  harness->started_ns = started_ns;
  for (char *const *word = argv; *word; word++)
    braid__text_printf(&harness->command, "%s%s", word == argv ? "" : " ", *word);
  return harness;
}

BraidHarness *braid__harness_create_quiet(Problem *problem) {
  BraidHarness *harness = BRAID_NEW(BraidHarness);
  harness->kept_problem = problem;
  return harness;
}

static bool report(const BraidHarness *harness, Problem problem) {
  if (!harness->kept_problem)
    return braid__report(problem);
  bool is_fine = !problem;
  if (*harness->kept_problem)
    free(problem);
  else
    *harness->kept_problem = problem;
  return is_fine;
}

BraidHarness *braid_harness_create(const char *name, char *const *argv) {
  BraidHarness *harness = braid__harness_create_attached(argv, braid__process_started_ns(), false);
  harness->owns_process = true;
  braid__name_program(name);
  braid__reserve_standard_streams();
  braid__handle_signals();
  return harness;
}

static void salvage_trace(void *data) {
  const BraidHarness *harness = data;
  braid_trace_salvage(harness->trace);
  braid__output_publish(harness->trace_file->file);
}

static bool begin_trace(BraidHarness *harness, const BraidHarnessOptions *options) {
  harness->trace_file =
      (harness->logs_trace ? braid__log_open : braid_output_open)(options->trace, "trace");
  if (!harness->trace_file)
    return false;
  harness->trace =
      braid_trace_open(&(BraidTraceOptions){.write = braid__output_write_unless_ending,
                                            .data = harness->trace_file->file,
                                            .max_bytes = options->max_trace_bytes,
                                            .elapsed_ns = braid__wall_ns() - harness->started_ns});
  braid__cleanup_add(&harness->trace_salvage, salvage_trace, harness);
  braid_trace_note(harness->trace,
                   (BraidTraceArg){"command", harness->command.data, harness->command.length, 0});
  return true;
}

static bool end_trace(BraidHarness *harness, bool succeeded) {
  braid__cleanups_lock(); /* so that a signal waits for the whole trace */
  braid__cleanup_remove(&harness->trace_salvage);
  braid_trace_note(harness->trace, (BraidTraceArg){.key = "failed", .number = !succeeded});
  braid__note_uniquer(harness->trace);
  braid_trace_close(harness->trace);
  bool written = braid_output_commit(harness->trace_file);
  braid__cleanups_unlock();
  return written;
}

static Problem create_scheduler(BraidHarness *harness, BraidSchedulerOptions options) {
  if (harness->trace)
    options.trace = harness->trace;
  /* Or a tool that the worker waits for would start on an idle core, whose caches are cold. That
   * is slower, and does not happen in the runs that are predicted, where all cores are busy. */
  if (harness->calibrates && options.workers == 1)
    options.pin = BRAID_PIN_CORES;
  if (harness->race.schedule)
    options = (BraidSchedulerOptions){EXPLORED_WORKERS, .trace = options.trace};
  Replay *replay = harness->race.schedule ? NULL : harness->replay;
  unsigned recorded = replay ? braid__replay_script(replay)->workers : 0;
  if (recorded && options.workers && options.workers != recorded)
    return braid__problem("--replay: the trace has %u workers, not %u; leave out -j", recorded,
                          options.workers);
  harness->scheduler = braid__scheduler_create(options, replay);
  if (harness->scheduler)
    return NULL;
  return braid__problem("the scheduler has more than %d workers, or a topology that hwloc rejects",
                        BRAID_MAX_WORKERS);
}

/* For a program that gives no better: the form that MLIR uses when it has no source to show. */
static void render_plainly(MlirDiagnostic diagnostic, Text *text, void *data) {
  static const char *const severities[] = {[MlirDiagnosticError] = "error",
                                           [MlirDiagnosticWarning] = "warning",
                                           [MlirDiagnosticNote] = "note",
                                           [MlirDiagnosticRemark] = "remark"};
  mlirLocationPrint(mlirDiagnosticGetLocation(diagnostic), braid__collect, text);
  braid__text_printf(text, ": %s: ", severities[mlirDiagnosticGetSeverity(diagnostic)]);
  mlirDiagnosticPrint(diagnostic, braid__collect, text);
  braid__text_puts(text, "\n");
  for (intptr_t i = 0; i < mlirDiagnosticGetNumNotes(diagnostic); i++)
    render_plainly(mlirDiagnosticGetNote(diagnostic, i), text, data);
}

static void create_runner(BraidHarness *harness, BraidRunnerOptions options) {
  if (harness->history) {
    options.known_cost = braid__history_cost;
    options.known_cost_data = harness->history;
  }
  harness->runner = braid_runner_create(harness->scheduler, &options);
  if (harness->race.schedule)
    braid__runner_explore(harness->runner, &harness->race,
                          braid__replay_script(harness->replay)->race_run);
  if (!harness->owns_process)
    return;
  harness->runner->sink->render = render_plainly;
  braid__report_crashes_to(harness->runner);
}

static bool report_of_replay(const BraidHarness *harness, Problem problem) {
  return report(harness, braid__problem_in(problem, "--replay"));
}

bool braid_harness_open(BraidHarness *harness, const BraidHarnessOptions *options,
                        const BraidSchedulerOptions *scheduling,
                        const BraidRunnerOptions *running) {
  assert(!harness->scheduler && !harness->trace && !harness->history);
  BraidHarnessOptions given = BRAID_OR_ZERO(options);
  if (harness->owns_process && !braid__report(braid__check_uniquer()))
    return false;
  if (given.order_from &&
      !report(harness, braid__history_read(given.order_from, &harness->history)))
    return false;
  if (given.replay &&
      !report_of_replay(harness, braid__replay_open(given.replay, &harness->replay)))
    return false;
  const Script *script = harness->replay ? braid__replay_script(harness->replay) : NULL;
  if (script && script->race.count > 0)
    harness->race =
        (Exploration){&script->race, patience_ns, grace_ns, .missed_moves = script->race.count};
  harness->calibrates = given.calibrates;
  if (given.trace && !begin_trace(harness, &given))
    return false;
  if (!report(harness, create_scheduler(harness, BRAID_OR_ZERO(scheduling))))
    return false;
  create_runner(harness, BRAID_OR_ZERO(running));
  if (!harness->kept_problem) /* a library's user has the process's cache */
    braid_gpu_set_runner_cache(harness->runner, given.kernel_cache, given.kernel_cache_salt);
  return true;
}

bool braid__harness_open_with(BraidHarness *harness, const Settings *settings) {
  if (!braid_harness_open(harness, &settings->harness, &settings->scheduler, &settings->runner))
    return false;
  braid_runner_set_incremental_verifier(harness->runner, !settings->verifies_everything);
  braid_runner_set_provisional_names(harness->runner, settings->has_provisional_names);
  braid_runner_set_splitting(harness->runner, settings->splitting);
  return true;
}

BraidScheduler *braid_harness_scheduler(const BraidHarness *harness) { return harness->scheduler; }

BraidRunner *braid_harness_runner(const BraidHarness *harness) { return harness->runner; }

bool braid_harness_identify(const BraidHarness *harness, MlirStringRef input,
                            const char *pipeline) {
  if (harness->trace)
    braid__fingerprint_note(harness->trace, input, pipeline);
  if (!harness->replay)
    return true;
  return report_of_replay(
      harness, braid__fingerprint_check(braid__replay_script(harness->replay), input, pipeline));
}

void braid_harness_end_start_up(const BraidHarness *harness) {
  if (harness->trace)
    braid_trace_span(harness->trace, (BraidTraceMark){0}, braid_trace_mark(harness->trace),
                     &(BraidTraceSpan){"phase", "start-up", strlen("start-up"), NULL, 0});
}

static void warn_of_missing_workers(const BraidScheduler *scheduler) {
  int error = braid_scheduler_thread_error(scheduler);
  if (error)
    fprintf(stderr, "%s: warning: cannot create a thread (%s), so the run had %u of %u workers\n",
            braid__program_name(), strerror(error), braid_scheduler_threads_started(scheduler) + 1,
            braid_scheduler_workers(scheduler));
}

/* A run that fails stops early, and not at the same point each time; its own error says more. */
static bool end_replay(const BraidHarness *harness, bool succeeded) {
  Problem difference = braid__replay_close(harness->replay);
  if (harness->race.missed_moves > 0)
    difference = braid__problem("this run lacks the tasks that raced; check it again, with this "
                                "Braid and these flags");
  if (succeeded)
    return report_of_replay(harness, difference);
  free(difference);
  return false;
}

bool braid_harness_close(BraidHarness *harness, bool succeeded) {
  BraidTrace *trace = harness->scheduler ? braid_scheduler_trace(harness->scheduler) : NULL;
  bool has_emitted_object = harness->runner && atomic_load(&harness->runner->has_emitted_object);
  if (harness->runner) {
    if (harness->owns_process)
      braid__report_crashes_to(NULL);
    braid_runner_destroy(harness->runner);
    if (!harness->kept_problem)
      warn_of_missing_workers(harness->scheduler);
    braid_scheduler_destroy(harness->scheduler);
  }
  braid__history_destroy(harness->history);
  if (harness->replay)
    succeeded = end_replay(harness, succeeded);
  if (harness->calibrates && trace)
    braid__calibrate_for(trace, has_emitted_object);
  if (harness->owns_process)
    succeeded = braid__finish_standard_streams(succeeded);
  bool has_trace_failed = harness->trace && !end_trace(harness, succeeded);
  free(harness->command.data);
  free(harness);
  return succeeded && !has_trace_failed;
}
