#include "harness.h"

#include "braid/gpu.h"
#include "signals.h"
#include "support/os.h"

#include <errno.h>

Source *braid__open_source(const char *path, Expectations expectations) {
  Text problem = {0};
  Source *source = braid__source_open(path, expectations, braid__collect, &problem);
  if (!source)
    braid__complain("%s", braid__text_string(&problem));
  free(problem.data);
  return source;
}

Output *braid__open_file(const char *path, const char *what) {
  Output *output = braid__output_open(path);
  if (!output)
    braid__complain("cannot open %s file '%s': %s", what, path, strerror(errno));
  return output;
}

bool braid__commit_file(Output *output, const char *path, const char *what) {
  int error = braid__output_commit(output);
  if (error)
    braid__complain("cannot write %s file '%s': %s", what, path, strerror(error));
  return !error;
}

void braid__harness_start(Harness *harness, char **argv, const char *name) {
  /* Until now the process has only been loading libraries, so its CPU time is about its age. */
  *harness = (Harness){.argv = argv, .started_ns = braid__wall_ns() - braid__thread_cpu_ns()};
  braid__program_name = name;
  braid__handle_signals();
}

static void salvage_trace(void *data) {
  const Harness *harness = data;
  braid_trace_salvage(harness->trace);
  braid__output_publish(harness->trace_file);
}

static bool begin_trace(Harness *harness) {
  const Options *options = harness->options;
  if (!options->trace)
    return true;
  if (!(harness->trace_file = braid__open_file(options->trace, "trace")))
    return false;
  harness->trace =
      braid_trace_open(&(BraidTraceOptions){.write = braid__output_write_unless_ending,
                                            .data = harness->trace_file,
                                            .max_bytes = options->max_trace_bytes,
                                            .elapsed_ns = braid__wall_ns() - harness->started_ns});
  braid__cleanup_add(&harness->trace_salvage, salvage_trace, harness);
  Text command = {0};
  for (char **word = harness->argv; *word; word++)
    braid__text_printf(&command, "%s%s", word == harness->argv ? "" : " ", *word);
  braid_trace_note(
      harness->trace,
      (BraidTraceArg){.key = "command", .text = command.data, .length = command.length});
  free(command.data);
  return true;
}

static bool end_trace(Harness *harness, bool succeeded) {
  if (!harness->trace)
    return true;
  braid__cleanups_lock(); /* so that a signal waits for the whole trace */
  braid__cleanup_remove(&harness->trace_salvage);
  braid_trace_note(harness->trace, (BraidTraceArg){.key = "failed", .number = !succeeded});
  braid_trace_close(harness->trace);
  bool written = braid__commit_file(harness->trace_file, harness->options->trace, "trace");
  braid__cleanups_unlock();
  return written;
}

bool braid__harness_open(Harness *harness, const Options *options) {
  harness->options = options;
  if (options->order_from && !(harness->history = braid__history_read(options->order_from)))
    return false;
  if (!begin_trace(harness)) {
    braid__history_destroy(harness->history);
    return false;
  }
  braid_gpu_set_cache(options->kernel_cache, options->llvm_flags);
  BraidSchedulerOptions scheduling = options->scheduler;
  scheduling.trace = harness->trace;
  harness->scheduler = braid_scheduler_create(&scheduling);
  BraidRunnerOptions running = options->runner;
  running.known_cost = harness->history ? braid__history_cost : NULL;
  running.known_cost_data = harness->history;
  harness->runner = braid_runner_create(harness->scheduler, &running);
  braid__report_crashes_to(harness->runner);
  return true;
}

void braid__harness_end_start_up(const Harness *harness) {
  if (harness->trace)
    braid_trace_span(harness->trace, (BraidTraceMark){0}, braid_trace_mark(harness->trace),
                     &(BraidTraceSpan){"phase", "start-up", strlen("start-up"), NULL, 0});
}

bool braid__harness_close(Harness *harness, bool succeeded) {
  braid__report_crashes_to(NULL);
  braid_runner_destroy(harness->runner);
  int error = braid_scheduler_thread_error(harness->scheduler);
  if (error)
    fprintf(stderr, "%s: warning: cannot create a thread (%s), so the run had %u of %u workers\n",
            braid__program_name, strerror(error),
            braid_scheduler_threads_started(harness->scheduler) + 1,
            braid_scheduler_workers(harness->scheduler));
  braid_scheduler_destroy(harness->scheduler);
  braid__history_destroy(harness->history);
  return end_trace(harness, succeeded) && succeeded;
}
