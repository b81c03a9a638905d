/* Surviving LLVM's fatal errors.
 *
 * A back end treats much bad input as fatal: an intrinsic that the chip lacks, or a PTX version too
 * old for it. The handler may not return to LLVM, so it jumps out, as clang's crash recovery does.
 * No destructor runs, and so the job's LLVM context is leaked; it is all that the job had touched.
 */
#include "jobs/job.h"

#include "braid/cleanup.h"
#include "braid/runner.h"
#include "bridge/llvm_errors.h"

#include <llvm-c/ErrorHandling.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>

typedef struct Recovery {
  sigjmp_buf target;
  Job *job;
} Recovery;

enum { NO_SIGNAL = -1 };

static BRAID_THREAD_LOCAL Recovery *recovery;

static void on_fatal_error(const char *reason) {
  if (!recovery) {
    braid_cleanups_run(); /* LLVM ends the process when this returns */
    fprintf(stderr, "LLVM ERROR: %s\n", reason);
    return;
  }
  recovery->job->report(recovery->job, reason);
  siglongjmp(recovery->target, NO_SIGNAL);
}

void braid__job_recover(int signal) {
  if (recovery && recovery->job->survives_crashes)
    siglongjmp(recovery->target, signal);
}

static void install(void) { LLVMInstallFatalErrorHandler(on_fatal_error); }

void braid_handle_fatal_errors(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, install);
}

bool braid__job_survive(Job *job, bool (*work)(void *), void *data, bool *abandoned) {
  braid_handle_fatal_errors();
  const void *crash_context = braid__crash_context_save();
  Recovery here = {.job = job}, *outer = recovery;
  int signal = sigsetjmp(here.target, true);
  if (signal != 0) {
    braid__crash_context_restore(crash_context);
    recovery = outer;
    if (signal != NO_SIGNAL) {
      char error[64];
      snprintf(error, sizeof error, "LLVM crashed with SIG%s", sigabbrev_np(signal));
      job->report(job, error);
    }
    *abandoned = true;
    return false;
  }
  recovery = &here;
  bool succeeded = work(data);
  assert(recovery == &here);
  recovery = outer;
  return succeeded;
}
