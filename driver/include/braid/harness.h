/* What a program sets up around its work, as braid-opt and braid-run do: the handlers of signals,
 * a trace file, a scheduler and a runner. A process has one harness at a time.
 *
 * A function that fails has printed an error under the program's name. */
#ifndef BRAID_HARNESS_H
#define BRAID_HARNESS_H

#include "braid/runner.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct BraidHarness BraidHarness;

/* Call this first in `main`. `name` is what messages call the program, and must last for the rest
 * of the process; `argv` is copied, for the trace.
 *
 * From now on an interruption, a crash, a failed allocation or a call of exit in mid-run calls
 * braid_cleanups_run, and a closed pipe or a file size limit is a failed write.
 *
 * The runner of a harness lets diagnostics go out as soon as all before them have. So a handler
 * that the program has attached is called in order, but on any worker. */
BraidHarness *braid_harness_create(const char *name, char *const *argv);

/* The strings must last until the harness is closed. */
typedef struct BraidHarnessOptions {
  const char *trace;        /* a file to write, also if the work fails or is stopped */
  uint64_t max_trace_bytes; /* as in BraidTraceOptions */
  const char *order_from;   /* an earlier trace, which gives the runner its known costs */
  const char *kernel_cache, *kernel_cache_salt; /* as for braid_gpu_set_runner_cache */
  const char *replay; /* an earlier trace, which decides the workers and takes the policy's place */
  bool calibrates;    /* at the end, measure the machine for the trace: see braid/calibration.h */
} BraidHarnessOptions;

/* Starts the trace, and creates the
 * scheduler and the runner, once. Any of the three structures may be null. Returns whether it
 * succeeded; the harness must be closed either way. */
bool braid_harness_open(BraidHarness *harness, const BraidHarnessOptions *options,
                        const BraidSchedulerOptions *scheduling, const BraidRunnerOptions *running);

/* The harness owns these. They are null until it is open. */
BraidScheduler *braid_harness_scheduler(const BraidHarness *harness);
BraidRunner *braid_harness_runner(const BraidHarness *harness);

/* Says, once, what the program works on: its input, and any text that names its passes. A trace
 * keeps a fingerprint of them. Returns false if they are not those of the trace being replayed. */
bool braid_harness_identify(const BraidHarness *harness, MlirStringRef input, const char *pipeline);

/* Records, as the phase "start-up", all that the process has done so far. */
void braid_harness_end_start_up(const BraidHarness *harness);

/* Destroys the runner, so that its reports are written, then the scheduler and the harness. Returns
 * whether the work `succeeded`, any replay kept to its trace, the trace was written, and so was all
 * that went to standard output and standard error. */
bool braid_harness_close(BraidHarness *harness, bool succeeded);

#ifdef __cplusplus
}
#endif
#endif
