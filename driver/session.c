#include "session.h"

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

void braid__session_start(Session *session, char **argv, const char *name) {
  /* Until now the process has only been loading libraries, so its CPU time is about its age. */
  *session = (Session){.argv = argv, .started_ns = braid__wall_ns() - braid__thread_cpu_ns()};
  braid__program_name = name;
  braid__handle_signals();
}

static void salvage_trace(void *data) {
  const Session *session = data;
  braid_trace_salvage(session->trace);
  braid__output_publish(session->trace_file);
}

static bool begin_trace(Session *session) {
  const Options *options = session->options;
  if (!options->trace)
    return true;
  if (!(session->trace_file = braid__open_file(options->trace, "trace")))
    return false;
  session->trace =
      braid_trace_open(&(BraidTraceOptions){.write = braid__output_write_unless_ending,
                                            .data = session->trace_file,
                                            .max_bytes = options->max_trace_bytes,
                                            .elapsed_ns = braid__wall_ns() - session->started_ns});
  braid__cleanup_add(&session->trace_salvage, salvage_trace, session);
  Text command = {0};
  for (char **word = session->argv; *word; word++)
    braid__text_printf(&command, "%s%s", word == session->argv ? "" : " ", *word);
  braid_trace_note(
      session->trace,
      (BraidTraceArg){.key = "command", .text = command.data, .length = command.length});
  free(command.data);
  return true;
}

static bool end_trace(Session *session, bool succeeded) {
  if (!session->trace)
    return true;
  braid__cleanups_lock(); /* so that a signal waits for the whole trace */
  braid__cleanup_remove(&session->trace_salvage);
  braid_trace_note(session->trace, (BraidTraceArg){.key = "failed", .number = !succeeded});
  braid_trace_close(session->trace);
  bool written = braid__commit_file(session->trace_file, session->options->trace, "trace");
  braid__cleanups_unlock();
  return written;
}

bool braid__session_open(Session *session, const Options *options) {
  session->options = options;
  if (options->order_from && !(session->history = braid__history_read(options->order_from)))
    return false;
  if (!begin_trace(session)) {
    braid__history_destroy(session->history);
    return false;
  }
  braid_gpu_set_cache(options->kernel_cache, options->llvm_flags);
  BraidSchedulerOptions scheduling = options->scheduler;
  scheduling.trace = session->trace;
  session->scheduler = braid_scheduler_create(&scheduling);
  BraidRunnerOptions running = options->runner;
  running.known_cost = session->history ? braid__history_cost : NULL;
  running.known_cost_data = session->history;
  session->runner = braid_runner_create(session->scheduler, &running);
  braid__report_crashes_to(session->runner);
  return true;
}

void braid__session_end_start_up(const Session *session) {
  if (session->trace)
    braid_trace_span(session->trace, (BraidTraceMark){0}, braid_trace_mark(session->trace),
                     &(BraidTraceSpan){"phase", "start-up", strlen("start-up"), NULL, 0});
}

bool braid__session_close(Session *session, bool succeeded) {
  braid__report_crashes_to(NULL);
  braid_runner_destroy(session->runner);
  int error = braid_scheduler_thread_error(session->scheduler);
  if (error)
    fprintf(stderr, "%s: warning: cannot create a thread (%s), so the run had %u of %u workers\n",
            braid__program_name, strerror(error),
            braid_scheduler_threads_started(session->scheduler) + 1,
            braid_scheduler_workers(session->scheduler));
  braid_scheduler_destroy(session->scheduler);
  braid__history_destroy(session->history);
  return end_trace(session, succeeded) && succeeded;
}
