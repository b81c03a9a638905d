/* Running the pass managers of a program that knows nothing of Braid.
 *
 * braid-exec and Braid::attach put definitions of a few of MLIR's members into the program, and
 * those call these functions. Programs have no need to call them. The process gets one runner,
 * whose flags are in the environment variable BRAID_FLAGS; a forked child gets a new one. */
#ifndef BRAID_ATTACH_H
#define BRAID_ATTACH_H

#include "braid/runner.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Reads the flags, before the first context is made, and exits if they are wrong. `started_ns` is
 * when the process began, on CLOCK_MONOTONIC, or 0 if that was just now. `argv` must last. */
void braid_attach_begin(char *const *argv, uint64_t started_ns);

/* Stands for PassManager::run, which is `mlirs_run`. That serves a manager which a pass runs. */
bool braid_attach_run(MlirPassManager manager, MlirOperation op,
                      bool (*mlirs_run)(MlirPassManager manager, MlirOperation op));

/* These stand for a context's getThreadPool, which would have returned `own`, and getNumThreads. */
MlirLlvmThreadPool braid_attach_thread_pool(MlirLlvmThreadPool own);
unsigned braid_attach_num_threads(MlirContext context);

/* For a thread that is about to end the process with a fatal error. If it is running a pass, this
 * gives the program's handlers the diagnostics that a serial run would have given them by now. */
void braid_attach_flush(void);

/* For _exit. Completes the trace and returns make's tokens. It is safe in a signal handler. */
void braid_attach_abandon(void);

#ifdef __cplusplus
}
#endif
#endif
