/* braid-opt: the instruments and the files around a compilation. */
#include "braid/driver.h"

#include "braid/gpu.h"
#include "compile.h"
#include "harness.h"
#include "progress.h"

#include <llvm-c/Core.h>
#include <pthread.h>
#include <unistd.h>

typedef struct Program {
  Harness harness;
  Driver driver;
  bool succeeded;
} Program;

static bool is_typed_in(const Options *options) {
  return strcmp(options->input, "-") == 0 && isatty(STDIN_FILENO);
}

static void add_instruments(BraidRunner *runner, const Options *options) {
  const BraidDumpOptions *dump = &options->dump;
  if (options->timing)
    braid_runner_report_timing(runner, &options->timing_report);
  if (options->statistics)
    braid_runner_report_statistics(runner, &options->statistics_report);
  if (options->reproducer)
    braid_runner_write_reproducers(runner, options->reproducer, options->is_reproducer_local);
  if (dump->before_all || dump->after_all || dump->before || dump->after || dump->only_on_failure)
    braid_runner_dump_ir(runner, dump);
  else if (isatty(STDERR_FILENO) && !is_typed_in(options))
    braid__progress_begin(runner);
}

static void compile_files(void *data) {
  Program *program = data;
  Driver *driver = &program->driver;
  const Options *options = driver->options;
  if (is_typed_in(options))
    fprintf(stderr, "%s: reading IR from the terminal; end it with Ctrl-D\n", braid__program_name);
  if (!(driver->source = braid__open_source(options->input, options->native.expectations)))
    return;
  driver->output = braid__open_file(options->output, "output");
  braid__harness_end_start_up(&program->harness);

  bool succeeded = driver->output && braid__compile_all(driver);
  succeeded &= braid__source_close(driver->source);
  if (succeeded)
    program->succeeded = braid__commit_file(driver->output, options->output, "output");
  else
    braid__output_discard(driver->output);
}

static bool run(Program *program) {
  Harness *harness = &program->harness;
  if (!braid__harness_open(harness, program->driver.options))
    return false;
  program->driver.runner = harness->runner;
  add_instruments(harness->runner, harness->options);
  braid_scheduler_enter(harness->scheduler, compile_files, program);
  return braid__harness_close(harness, program->succeeded);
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

int braid_opt_main(int argc, char **argv, const char *name, MlirDialectRegistry registry) {
  Program program = {.driver.registry = registry};
  braid__harness_start(&program.harness, argv, name);
  register_own_passes();
  const Options *options = program.driver.options = braid__read_options(argc, argv, registry);

  bool succeeded = true;
  if (options->native.show_dialects)
    braid__show_dialects(registry);
  else if (options->native.list_passes)
    braid__list_passes();
  else
    succeeded = run(&program);
  LLVMShutdown(); /* which prints what LLVM's own flags, such as --time-passes, ask for */
  return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
