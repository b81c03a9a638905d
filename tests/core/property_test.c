/* Random module trees under random static and dynamic pipelines, with random failures, on random
 * schedules. The result, the IR, and the log of diagnostics and IR dumps must be
 * those of a run on one thread, which splits nothing, and those of mlir-opt if it has all the
 * passes.
 *
 * The trials run in a child process, which notes each one in shared memory before it begins. So the
 * parent can name the trial however the child ends: by a difference, a crash, a sanitizer's report
 * or a hang. */
#include "braid/instrument.h"
#include "braid/split.h"
#include "helpers/fixture.h"
#include "helpers/trial.h"
#include "plugins/cpp_passes.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  DEFAULT_SEEDS = 100,
  /* Fewer trials than this, as when one seed is replayed, need not show every kind of outcome. */
  ENOUGH_FOR_VARIETY = 100,
  /* Thousands of times what a trial takes, and less than ctest allows, which would say nothing. */
  HANG_SECONDS = 300,
};

typedef struct Progress {
  char trial[1 << 16]; /* describes the one that is under way */
  unsigned trials, succeeded, failed, changed_ir, used_threads, used_cpp;
  atomic_uint shards;
  unsigned succeeded_like_mlir_opt, failed_like_mlir_opt;
} Progress;

static Progress *progress;
static int child_status;

/* The child works here, so that mlir-opt calls its input "in", as the fixture does. */
static char *directory;

typedef struct Outcome {
  bool succeeded;
  char *ir;         /* null where it is not promised */
  char *located_ir; /* likewise, and for mlir-opt, which would put locations in its log as well */
  char *log;
} Outcome;

static void outcome_destroy(Outcome *outcome) {
  free(outcome->ir);
  free(outcome->located_ir);
  free(outcome->log);
}

static void write_file(const char *path, const char *text) {
  FILE *file = fopen(path, "w");
  CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static char *read_file(const char *path) {
  Text text = {0};
  CHECK(braid__text_add_file(&text, path) == 0);
  return braid__text_string(&text);
}

/* Running Braid */

static MlirOperation root;

/* A pass that may be split, and can tell when it is. */
static void name_children(BraidPass *pass, MlirOperation op, void *data) {
  (void)pass, (void)data;
  progress->shards += op.ptr != root.ptr && mlirBlockIsNull(mlirOperationGetBlock(op));
  BRAID_EACH_CHILD (child, op)
    braid_emit(mlirOperationGetLocation(child), MlirDiagnosticRemark, "a child");
}

static void register_splittable_pass(void) {
  CHECK(succeeded(braid_pass_register(&(BraidPassDef){"name-children", .run = name_children})));
  CHECK(
      succeeded(braid_pass_allow_split("name-children", &(BraidSplitRule){.keeps_symbols = true})));
}

static void write_to_stream(MlirStringRef part, void *stream) {
  fwrite(part.data, 1, part.length, stream);
}

/* Writes what mlir-opt does, less the excerpt of the source and the stack of inlined calls. */
static MlirLogicalResult log_diagnostic(MlirDiagnostic diagnostic, void *log) {
  static const char *const severities[] = {[MlirDiagnosticError] = "error",
                                           [MlirDiagnosticWarning] = "warning",
                                           [MlirDiagnosticNote] = "note",
                                           [MlirDiagnosticRemark] = "remark"};
  MlirLocation location = mlirDiagnosticGetLocation(diagnostic);
  while (mlirLocationIsACallSite(location))
    location = mlirLocationCallSiteGetCallee(location);
  if (mlirLocationIsAFileLineColRange(location))
    fprintf(log, "in:%d:%d: ", mlirLocationFileLineColRangeGetStartLine(location),
            mlirLocationFileLineColRangeGetStartColumn(location));
  else
    fputs("<unknown>:0: ", log);
  fprintf(log, "%s: ", severities[mlirDiagnosticGetSeverity(diagnostic)]);
  mlirDiagnosticPrint(diagnostic, write_to_stream, log);
  fputc('\n', log);
  for (intptr_t i = 0; i < mlirDiagnosticGetNumNotes(diagnostic); i++)
    log_diagnostic(mlirDiagnosticGetNote(diagnostic, i), log);
  return mlirLogicalResultSuccess();
}

static char *print(MlirOperation op, bool with_locations) {
  Text text = {0};
  MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
  mlirOpPrintingFlagsEnableDebugInfo(flags, with_locations, false);
  mlirOperationPrintWithFlags(op, flags, braid__collect, &text);
  mlirOpPrintingFlagsDestroy(flags);
  braid__text_puts(&text, "\n");
  return braid__text_string(&text);
}

static Outcome run_braid(const Trial *trial, bool is_serial) {
  Outcome outcome = {0};
  size_t length;
  FILE *log = open_memstream(&outcome.log, &length);
  CHECK(log);
  Fixture fixture;
  fixture_open(&fixture, is_serial ? (BraidSchedulerOptions){.workers = 1} : trial->scheduling,
               is_serial ? BRAID_CHILD_MAP_LOCK_FREE : trial->child_map, trial->source);
  mlirContextEnableMultithreading(fixture.context, !is_serial);
  mlirContextAttachDiagnosticHandler(fixture.context, log_diagnostic, log, NULL);
  braid_runner_set_splitting(fixture.runner,
                             trial->splits ? BRAID_SPLIT_ALWAYS : BRAID_SPLIT_NEVER);
  root = fixture.module;
  BraidDumpOptions dumps = {.after_all = true, .stream = log};
  CHECK(!trial->dumps_ir || succeeded(braid_runner_dump_ir(fixture.runner, &dumps)));
  char *input = print(fixture.module, false);

  outcome.succeeded = fixture_run(&fixture, trial->elements);
  if (outcome.succeeded || !trial->stops_early) {
    outcome.ir = print(fixture.module, false);
    outcome.located_ir = print(fixture.module, true);
  }
  if (!is_serial) {
    progress->changed_ir += outcome.ir && strcmp(outcome.ir, input) != 0;
    progress->used_threads += braid_scheduler_threads_started(fixture.scheduler) > 0;
  }
  free(input);
  fixture_close(&fixture);
  fclose(log);
  return outcome;
}

/* Running mlir-opt */

/* Returns `log` without what log_diagnostic leaves out. An excerpt is a line, then a caret. */
static char *without_excerpts(const char *log) {
  Text kept = {0};
  size_t previous_start = 0;
  for (const char *line = log, *end; (end = strchr(line, '\n')); line = end + 1) {
    size_t length = (size_t)(end - line) + 1, start = kept.length;
    if (strncmp(line + strspn(line, " "), "^\n", 2) == 0)
      kept.length = previous_start;
    else if (!memmem(line, length, "note: called from", strlen("note: called from")))
      braid__text_add(&kept, line, length);
    previous_start = start;
  }
  return braid__text_string(&kept);
}

static Outcome run_mlir_opt(const Trial *trial) {
  char *pipeline = braid__format("--pass-pipeline=builtin.module(%s)", trial->elements);
  char plugin[] = "--load-pass-plugin=" CPP_PASSES;
  char *arguments[] = {MLIR_OPT,
                       "in",
                       pipeline,
                       plugin,
                       "--mlir-disable-threading",
                       trial->dumps_ir ? "--mlir-print-ir-after-all" : NULL,
                       NULL};
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "out", O_WRONLY | O_CREAT | O_TRUNC,
                                   0600);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "log", O_WRONLY | O_CREAT | O_TRUNC,
                                   0600);
  pid_t pid;
  int status;
  CHECK(posix_spawn(&pid, MLIR_OPT, &files, NULL, arguments, environ) == 0);
  CHECK(waitpid(pid, &status, 0) == pid && WIFEXITED(status));
  posix_spawn_file_actions_destroy(&files);
  free(pipeline);

  char *log = read_file("log");
  Outcome outcome = {.succeeded = WEXITSTATUS(status) == 0, .log = without_excerpts(log)};
  outcome.ir = outcome.succeeded ? read_file("out") : NULL;
  free(log);
  return outcome;
}

/* Trials */

static void expect_same_text(const char *what, const char *reference, const char *expected,
                             const char *actual) {
  if (strcmp(expected, actual) == 0)
    return;
  write_file("expected", expected);
  write_file("actual", actual);
  fprintf(stderr, "The %s differs from %s: compare 'expected' with 'actual'.\n", what, reference);
  _exit(EXIT_FAILURE);
}

static void expect_same(const char *reference, const Outcome *expected, const Outcome *actual) {
  expect_same_text("log", reference, expected->log, actual->log);
  expect_same_text("result", reference, expected->succeeded ? "success\n" : "failure\n",
                   actual->succeeded ? "success\n" : "failure\n");
  if (expected->ir)
    expect_same_text("IR", reference, expected->ir, actual->ir);
  if (expected->located_ir)
    expect_same_text("located IR", reference, expected->located_ir, actual->located_ir);
}

static void note(uint64_t seed, const Trial *trial) {
  const BraidSchedulerOptions *scheduling = &trial->scheduling;
  snprintf(progress->trial, sizeof progress->trial,
           "replay:   BRAID_FIRST_SEED=%" PRIu64 " BRAID_SEEDS=1\n"
           "schedule: -j%u --sched=%s --order=%s --child-map=%s --sched-seed=%" PRIu64 "%s\n"
           "pipeline: builtin.module(%s)\n",
           seed, scheduling->workers, scheduling->policy->name,
           scheduling->order == BRAID_ORDER_COST ? "cost" : "source",
           trial->child_map == BRAID_CHILD_MAP_MUTEX ? "mutex" : "lockfree", scheduling->seed,
           trial->dumps_ir ? " --mlir-print-ir-after-all"
           : trial->splits ? " --auto-split=always"
                           : "",
           trial->elements);
  write_file("in", trial->source);
}

static void run_trial(uint64_t seed) {
  Trial trial = trial_draw(seed);
  note(seed, &trial);
  alarm(HANG_SECONDS);
  Outcome serial = run_braid(&trial, true), parallel = run_braid(&trial, false);
  expect_same("the serial run's", &serial, &parallel);
  if (trial.has_only_mlir_passes) {
    Outcome reference = run_mlir_opt(&trial);
    expect_same("mlir-opt's", &reference, &parallel);
    ++*(reference.succeeded ? &progress->succeeded_like_mlir_opt : &progress->failed_like_mlir_opt);
    outcome_destroy(&reference);
  }
  ++*(serial.succeeded ? &progress->succeeded : &progress->failed);
  progress->used_cpp += trial.has_cpp_plugin;
  progress->trials++;
  outcome_destroy(&parallel);
  outcome_destroy(&serial);
  trial_destroy(&trial);
}

static uint64_t seed_count(void) { return setting("BRAID_SEEDS", DEFAULT_SEEDS); }

/* Called before cmocka starts, so that the child does not inherit its signal handlers. */
static void run_trials_in_child(void) {
  progress =
      mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  const char *temporary = getenv("TMPDIR");
  directory = braid__format("%s/braid-property-XXXXXX", temporary ? temporary : P_tmpdir);
  CHECK(progress != MAP_FAILED && mkdtemp(directory));
  pid_t child = fork();
  if (child == 0) {
    CHECK(chdir(directory) == 0);
    register_passes();
    register_cpp_passes();
    register_splittable_pass();
    for (uint64_t first = setting("BRAID_FIRST_SEED", 1), i = 0; i < seed_count(); i++)
      run_trial(first + i);
    strcpy(progress->trial, "after the last trial\n");
    const char *const files[] = {"in", "out", "log"};
    for (size_t i = 0; i < BRAID_COUNT(files); i++)
      remove(files[i]);
    exit(EXIT_SUCCESS);
  }
  CHECK(child > 0 && waitpid(child, &child_status, 0) == child);
}

TEST(every_schedule_gives_the_bytes_of_a_serial_run_and_of_mlir_opt) {
  if (child_status != 0) {
    int signal = WIFSIGNALED(child_status) ? WTERMSIG(child_status) : 0;
    fprintf(stderr, "%sfiles:    %s\n", progress->trial, directory);
    fail_msg("%s", signal == SIGALRM ? "a hang" : signal ? strsignal(signal) : "see above");
  }
  assert_int_equal(progress->trials, seed_count());
  assert_int_equal(rmdir(directory), 0);
}

TEST(the_trials_are_not_vacuous) {
  print_message("%u trials: %u succeeded, %u failed, %u changed the IR, %u used threads, %u had "
                "C++ passes of their own; one pass saw %u shards; "
                "%u successes and %u failures were compared with mlir-opt\n",
                progress->trials, progress->succeeded, progress->failed, progress->changed_ir,
                progress->used_threads, progress->used_cpp, progress->shards,
                progress->succeeded_like_mlir_opt, progress->failed_like_mlir_opt);
  if (progress->trials < ENOUGH_FOR_VARIETY)
    skip();
  assert_true(progress->succeeded >= progress->trials / 4);
  assert_true(progress->failed >= progress->trials / 20);
  assert_true(progress->changed_ir >= progress->trials / 4);
  assert_true(progress->used_threads >= progress->trials / 4);
  assert_true(progress->used_cpp >= progress->trials / 4);
  assert_true(progress->shards > 0);
  assert_true(progress->succeeded_like_mlir_opt > 0);
  assert_true(progress->failed_like_mlir_opt > 0);
}

int main(void) {
  run_trials_in_child();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_schedule_gives_the_bytes_of_a_serial_run_and_of_mlir_opt),
      cmocka_unit_test(the_trials_are_not_vacuous),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
