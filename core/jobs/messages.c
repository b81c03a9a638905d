#include "jobs/job.h"

#include "bridge/llvm_errors.h"
#include "bridge/streams.h"
#include "output/sink.h"

#include <llvm-c/Core.h>
#include <stdio.h>

typedef struct Work {
  Job *job;
  bool (*run)(void *data);
  void *data;
  bool succeeded;
} Work;

void braid__job_print(Job *job, MlirStringRef text) {
  if (text.length == 0)
    return;
  job->has_messages = true;
  braid_write_in_order(text, braid__write_diagnostic, stderr);
}

/* A thread that reports a crash has no turn to wait for. */
static bool take_errors(const char *bytes, size_t length, void *data) {
  const Work *work = data;
  if (braid__sink_is_rescuer())
    return false;
  braid__job_print(work->job, mlirStringRefCreate(bytes, length));
  return true;
}

static void run(void *data) {
  Work *work = data;
  work->succeeded = work->run(work->data);
}

bool braid__job_order_errors(Job *job, bool (*build)(void *), void *data) {
  Work work = {job, build, data, false};
  braid__stream_divert(LLVM_ERRORS, take_errors, run, &work);
  return work.succeeded;
}

/* The IR may follow on the same descriptor. */
static void write_output(MlirStringRef text, BraidTurn turn, void *stream) {
  braid__write_diagnostic(text, turn, stream);
  if (turn == BRAID_TURN_WRITE)
    fflush(stream);
}

static bool take_output(const char *bytes, size_t length, void *data) {
  const Work *work = data;
  work->job->has_messages = true;
  braid_write_in_order(mlirStringRefCreate(bytes, length), write_output, stdout);
  return true;
}

/* A fatal error must not jump past the lock. */
static void run_and_survive(void *data) {
  Work *work = data;
  bool abandoned = false;
  work->succeeded = braid__job_survive(work->job, work->run, work->data, &abandoned);
}

bool braid__job_order_output(Job *job, bool (*print)(void *), void *data) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  Work work = {job, print, data, false};
  pthread_mutex_lock(&lock);
  braid__stream_divert(LLVM_OUTPUT, take_output, run_and_survive, &work);
  pthread_mutex_unlock(&lock);
  return work.succeeded;
}

static void report(const char *error, void *job) { ((Job *)job)->report(job, error); }

LLVMContextRef braid__job_create_context(Job *job) {
  LLVMContextRef context = LLVMContextCreate();
  braid__context_take_errors(context, report, job);
  return context;
}
