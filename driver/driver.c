/* Sets up the scheduler, the instruments and the files around a compilation. */
#include "braid/driver.h"

#include "braid/gpu.h"
#include "compile.h"
#include "history.h"
#include "progress.h"
#include "support/os.h"

#include <errno.h>
#include <llvm-c/Core.h>
#include <pthread.h>

typedef struct Program {
  Driver driver;
  int argc;
  char **argv;
  uint64_t started_ns; /* on the wall clock, when the process began */
  Output *trace_file;
  BraidTrace *trace;
  bool succeeded;
} Program;

static Output *open_output(const char *path, const char *what) {
  Output *output = braid__output_open(path);
  if (!output)
    braid__complain("cannot open %s file '%s': %s", what, path, strerror(errno));
  return output;
}

static bool commit(Output *output, const char *path, const char *what) {
  int error = braid__output_commit(output);
  if (error)
    braid__complain("cannot write %s file '%s': %s", what, path, strerror(error));
  return !error;
}

static bool begin_trace(Program *program) {
  const char *path = program->driver.options->trace;
  if (!path)
    return true;
  if (!(program->trace_file = open_output(path, "trace")))
    return false;
  program->trace =
      braid_trace_open(&(BraidTraceOptions){.write = braid__output_write,
                                            .data = program->trace_file,
                                            .elapsed_ns = braid__wall_ns() - program->started_ns});
  Text command = {0};
  for (int i = 0; i < program->argc; i++)
    braid__text_printf(&command, "%s%s", i ? " " : "", program->argv[i]);
  braid_trace_note(
      program->trace,
      (BraidTraceArg){.key = "command", .text = command.data, .length = command.length});
  free(command.data);
  return true;
}

static bool end_trace(Program *program) {
  if (!program->trace)
    return true;
  braid_trace_note(program->trace, (BraidTraceArg){.key = "failed", .number = !program->succeeded});
  braid_trace_close(program->trace);
  return commit(program->trace_file, program->driver.options->trace, "trace");
}

static bool is_typed_in(const Options *options) {
  return strcmp(options->input, "-") == 0 && isatty(STDIN_FILENO);
}

static void add_instruments(BraidRunner *runner, const Options *options) {
  const BraidDumpOptions *dump = &options->dump;
  if (options->timing)
    braid_runner_report_timing(runner, &options->timing_report);
  if (options->statistics)
    braid_runner_report_statistics(runner, &options->statistics_report);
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
  Text problem = {0};
  driver->source =
      braid__source_open(options->input, options->native.expectations, braid__collect, &problem);
  if (!driver->source) {
    braid__complain("%s", braid__text_string(&problem));
    free(problem.data);
    return;
  }
  driver->output = open_output(options->output, "output");
  if (program->trace)
    braid_trace_span(program->trace, (BraidTraceMark){0}, braid_trace_mark(program->trace),
                     &(BraidTraceSpan){"phase", "start-up", strlen("start-up"), NULL, 0});

  bool succeeded = driver->output && braid__compile_all(driver);
  succeeded &= braid__source_close(driver->source);
  if (succeeded)
    program->succeeded = commit(driver->output, options->output, "output");
  else
    braid__output_discard(driver->output);
}

static bool run(Program *program) {
  const Options *options = program->driver.options;
  History *history = options->order_from ? braid__history_read(options->order_from) : NULL;
  if ((options->order_from && !history) || !begin_trace(program)) {
    braid__history_destroy(history);
    return false;
  }
  braid_gpu_set_cache(options->kernel_cache, options->llvm_flags);
  BraidSchedulerOptions scheduling = options->scheduler;
  scheduling.trace = program->trace;
  BraidScheduler *scheduler = braid_scheduler_create(&scheduling);
  BraidRunnerOptions running = options->runner;
  running.known_cost = history ? braid__history_cost : NULL;
  running.known_cost_data = history;
  program->driver.runner = braid_runner_create(scheduler, &running);
  add_instruments(program->driver.runner, options);

  braid_scheduler_enter(scheduler, compile_files, program);

  braid_runner_destroy(program->driver.runner);
  braid_scheduler_destroy(scheduler);
  braid__history_destroy(history);
  return end_trace(program) && program->succeeded;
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
  /* Until now the process has only been loading libraries, so its CPU time is about its age. */
  Program program = {.argc = argc,
                     .argv = argv,
                     .started_ns = braid__wall_ns() - braid__thread_cpu_ns(),
                     .driver.registry = registry};
  braid__program_name = name;
  braid__install_signal_handlers(argv[0]);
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
