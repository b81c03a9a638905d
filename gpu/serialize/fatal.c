/* Surviving LLVM's fatal errors.
 *
 * A back end treats much bad input as fatal: an intrinsic that the chip lacks, or a PTX version too
 * old for it. The handler may not return to LLVM, so it jumps out, as clang's crash recovery does.
 * No destructor runs, and so the job's LLVM context is leaked; it is all that the job had touched.
 */
#include "serialize/job.h"

#include "braid/cleanup.h"

#include <llvm-c/ErrorHandling.h>
#include <setjmp.h>
#include <stdio.h>

typedef struct Recovery {
  jmp_buf target;
  BraidGpuJob *job;
} Recovery;

static BRAID_THREAD_LOCAL Recovery *recovery;

static void on_fatal_error(const char *reason) {
  if (!recovery) {
    braid_cleanups_run(); /* LLVM ends the process when this returns */
    fprintf(stderr, "LLVM ERROR: %s\n", reason);
    return;
  }
  braid_gpu_job_error(recovery->job, "%s", reason);
  longjmp(recovery->target, 1);
}

static void install(void) { LLVMInstallFatalErrorHandler(on_fatal_error); }

void braid_handle_fatal_errors(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, install);
}

bool braid__job_survive(BraidGpuJob *job, bool (*work)(void *), void *data, bool *abandoned) {
  braid_handle_fatal_errors();
  const void *crash_context = braid__crash_context_save();
  Recovery here = {.job = job}, *outer = recovery;
  if (setjmp(here.target) != 0) {
    braid__crash_context_restore(crash_context);
    recovery = outer;
    *abandoned = true;
    return false;
  }
  recovery = &here;
  bool succeeded = work(data);
  assert(recovery == &here);
  recovery = outer;
  return succeeded;
}
