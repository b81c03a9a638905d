/* braid-opt: the instruments and the files around a compilation. */
#include "braid/driver.h"

#include "braid/gpu.h"
#include "exit/streams.h"
#include "facts/names.h"
#include "flags/file_uses.h"
#include "harness/files.h"
#include "phases/compile.h"

#include <llvm-c/Core.h>
#include <pthread.h>
#include <unistd.h>

typedef struct Program {
  BraidHarness *harness;
  Driver driver;
  bool succeeded;
} Program;

static bool is_typed_in(const Options *options) {
  return strcmp(options->input, "-") == 0 && isatty(STDIN_FILENO);
}

static void add_instruments(Driver *driver) {
  BraidRunner *runner = driver->runner;
  const Options *options = driver->options;
  BraidDumpOptions dump = options->dump;
  dump.has_lost_file = &driver->has_lost_dump;
  if (options->timing)
    braid_runner_report_timing(runner, &options->timing_report);
  if (options->statistics)
    braid_runner_report_statistics(runner, &options->statistics_report);
  if (options->reproducer)
    braid_runner_write_reproducers(runner, options->reproducer, options->is_reproducer_local);
  if (dump.before_all || dump.after_all || dump.before || dump.after || dump.only_on_failure)
    braid_runner_dump_ir(runner, &dump);
  else if (isatty(STDERR_FILENO) && !is_typed_in(options) && !options->uses_mlirs_manager)
    driver->progress = braid__progress_begin(runner);
}

static void compile_files(void *data) {
  Program *program = data;
  Driver *driver = &program->driver;
  const Options *options = driver->options;
  if (is_typed_in(options))
    fprintf(stderr, "%s: reading IR from the terminal; end it with Ctrl-D\n",
            braid__program_name());
  if (!braid__report(
          braid__open_source(options->input, options->native.expectations, &driver->source)))
    return;
  char *pipeline = braid__pipeline_words(braid__list_view(&options->words) + 1);
  if (braid_harness_identify(program->harness, braid__source_text(driver->source), pipeline))
    driver->output = braid_output_open(options->output, "output");
  free(pipeline);
  BraidTrace *trace = braid_scheduler_trace(braid_harness_scheduler(program->harness));
  MlirStringRef name = braid__source_name(driver->source);
  if (trace)
    braid_trace_note(trace, (BraidTraceArg){"file", name.data, .length = name.length});
  braid_harness_end_start_up(program->harness);

  bool succeeded = driver->output && braid__compile_all(driver) && !driver->has_lost_dump;
  succeeded &= braid__source_close(driver->source);
  succeeded &= braid__names_check(succeeded);
  program->succeeded = succeeded && !braid_output_has_failed(driver->output);
}

static bool run(Program *program) {
  Driver *driver = &program->driver;
  const Options *options = driver->options;
  if (!braid__report(braid__check_file_uses(options)))
    return false;
  if (!braid__harness_open_with(program->harness, &options->settings))
    return false;
  driver->runner = braid_harness_runner(program->harness);
  add_instruments(driver);
  if (driver->hooks.on_runner)
    driver->hooks.on_runner(driver->runner, driver->hooks.data);
  braid_scheduler_enter(braid_harness_scheduler(program->harness), compile_files, program);
  return program->succeeded;
}

static void register_own_passes(void) {
  braid_register_passes();
  braid_gpu_register_passes();
}

void braid_register_everything(MlirDialectRegistry registry) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, braid__register_upstream_passes);
  register_own_passes();
  braid__register_upstream_dialects(registry);
}

int braid_opt_main_with(int argc, char **argv, const char *name, MlirDialectRegistry registry,
                        const BraidDriverOptions *options) {
  Options flags;
  Program program = {
      .harness = braid_harness_create(name, argv),
      .driver = {.options = &flags, .hooks = BRAID_OR_ZERO(options), .registry = registry}};
  register_own_passes();
  braid__read_options(argc, argv, registry, &flags);

  bool succeeded = true;
  if (flags.native.show_dialects)
    braid__show_dialects(registry);
  else if (flags.native.list_passes)
    braid__list_passes();
  else
    succeeded = run(&program);
  succeeded = braid_harness_close(program.harness, succeeded);
  LLVMShutdown(); /* which prints what LLVM's own flags, such as --time-passes, ask for */
  /* The output comes last, so that an older one outlives a failure to write anything else. */
  succeeded = braid_output_finish(program.driver.output, braid__finish_standard_streams(succeeded));
  braid__free_options(&flags);
  return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

int braid_opt_main(int argc, char **argv, const char *name, MlirDialectRegistry registry) {
  return braid_opt_main_with(argc, argv, name, registry, NULL);
}
