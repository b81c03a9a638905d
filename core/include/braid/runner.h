/* Running pipelines.
 *
 *   runner  a scheduler, settings and instruments; it serves any number of contexts and runs
 *   run     one call of braid_runner_run
 *   plan    a pipeline made ready for one run: dialects loaded, passes initialized, stages fused
 *   stage   a step of a plan that runs nested plans on an op's children, in parallel
 *
 * The IR, the diagnostics and their order never depend on the schedule. Errors are diagnostics.
 * docs/reference/passes.md lists what a pass has to do to keep that so. */
#ifndef BRAID_RUNNER_H
#define BRAID_RUNNER_H

#include "braid/pipeline.h"
#include "braid/scheduler.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct BraidRunner BraidRunner;

typedef enum BraidChildMap {
  BRAID_CHILD_MAP_LOCK_FREE,
  BRAID_CHILD_MAP_MUTEX, /* a baseline to compare with */
} BraidChildMap;

typedef struct BraidRunnerOptions {
  BraidChildMap child_map;

  /* Pass names, then null. Where a pipeline has one of these directly on a builtin.module, it runs
   * on each isolated child instead, in parallel. That can change the output. */
  const char *const *split_passes;

  /* Returns the microseconds that work on `op` is known to take, or 0 to have Braid guess from its
   * size. It is called from any worker, and affects only the order. */
  uint64_t (*known_cost)(MlirOperation op, void *data);
  void *known_cost_data;

  /* Pass names, then null. These passes count as BRAID_THREADING_SERIAL, and as
   * BRAID_THREADING_WRITES_PARENT, whatever they declare themselves. */
  const char *const *serial_passes, *const *parent_writers;
} BraidRunnerOptions;

/* `scheduler` must outlive the runner. If it has a trace, passes are recorded there. `options` may
 * be null; what it points to must outlive the runner too. */
BraidRunner *braid_runner_create(BraidScheduler *scheduler, const BraidRunnerOptions *options);

/* Returns a runner with the options, verifier settings and data of `model`, which must outlive it,
 * but none of its instruments. */
BraidRunner *braid_runner_create_like(BraidScheduler *scheduler, const BraidRunner *model);

BraidScheduler *braid_runner_scheduler(const BraidRunner *runner);

/* Destroys the instruments too, which is when those that report do so. No attached context may
 * start parallel work afterwards. */
void braid_runner_destroy(BraidRunner *runner);

/* Whether to verify an op after each pass that may have changed it, as is the default. Nothing may
 * be running. */
void braid_runner_set_verifier(BraidRunner *runner, bool enabled);

/* Whether the verifier skips what has not changed since it last passed, as is the default. The
 * result and the diagnostics are the same either way. Nothing may be running. */
void braid_runner_set_incremental_verifier(BraidRunner *runner, bool enabled);

/* Whether a task makes a resource without waiting for its turn, as it does by default. The resource
 * still ends with the name that a serial run gives it, but a pass that reads the name sooner may
 * see another. Nothing may be running. */
void braid_runner_set_provisional_names(BraidRunner *runner, bool enabled);

/* Keeps `value` with the runner, for passes to find under `key`, which is any address of the
 * caller's. `destroy`, which may be null, is given the value when it is replaced or the runner is
 * destroyed. Nothing may be running. */
void braid_runner_set_data(BraidRunner *runner, const void *key, void *value,
                           void (*destroy)(void *value));

/* Returns null if nothing is kept under `key`. */
void *braid_runner_data(const BraidRunner *runner, const void *key);

/* Turns on the context's multithreading, with the runner's workers as its thread pool. Without
 * this, MLIR's own parallel loops use other threads. Nothing else may be using the context. */
void braid_runner_attach(BraidRunner *runner, MlirContext context);

/* Runs `pipeline` on `op`. Several threads may call this at once, for different contexts. If the
 * context's multithreading is off, everything runs on the calling thread. */
MlirLogicalResult braid_runner_run(BraidRunner *runner, BraidPipeline *pipeline, MlirOperation op);

/* These two run as braid_runner_run does. The first parses text such as
 * "builtin.module(func.func(cse))", and reports a mistake in it at `op`. */
MlirLogicalResult braid_runner_run_text(BraidRunner *runner, MlirStringRef text, MlirOperation op);

/* The second takes the passes of `manager` and all of its settings: the verifier, instrumentation,
 * timing and statistics; and IR printing and the crash reproducer, which make the run serial. */
MlirLogicalResult braid_runner_run_manager(BraidRunner *runner, MlirPassManager manager,
                                           MlirOperation op);

/* What a check of determinism that holds has covered. */
typedef struct BraidDeterminismReport {
  unsigned explored, free_running; /* schedules of each kind */
  size_t tasks, boundaries;        /* in one explored run */
  size_t waits;                    /* how often a task blocked while others were held */

  /* The least chance of having met a race that needs two events in a given order, and three. An
   * event is whatever a task does between two boundaries, and the tasks are of one loop. */
  double chance_of_two, chance_of_three;

  uint64_t result; /* a hash of what a serial run leaves; 0 if a real run may leave another */
} BraidDeterminismReport;

typedef struct BraidDeterminismOptions {
  /* How many to explore. By default: until the chance for three events is 99%, or for 20 s. */
  unsigned schedules;

  /* Returns a new context like the op's, or null. Some runs then have their own, since a pass may
   * depend on the addresses of types and attributes. Without this, parsing and printing are not
   * checked. */
  MlirContext (*make_context)(void *data);
  void *data;

  BraidDeterminismReport *report; /* is filled in, unless it is null */

  int (*fork)(void); /* to call in place of fork, for an interpreter that must know of it */
} BraidDeterminismOptions;

/* Runs `pipeline` on `op` in forks of the process, serially and then on many schedules, with the
 * runner's settings but not its workers or instruments. Fails with an error if a pass changes IR
 * outside its op or the results differ. The passes' own diagnostics are compared, not shown. It
 * also fails if the op or the result, when parsed or printed in parallel, differs from the serial
 * way.
 *
 * A race is shrunk to the orderings that matter. If the runner has a trace, that schedule is noted
 * there as the one of the runner's next run, for a replay. */
MlirLogicalResult braid_runner_check_determinism(BraidRunner *runner, BraidPipeline *pipeline,
                                                 MlirOperation op,
                                                 const BraidDeterminismOptions *options);

/* Writes the report as sentences. */
void braid_determinism_describe(const BraidDeterminismReport *report, MlirStringCallback write,
                                void *data);

/* For after the real run, whose `outcome` it takes. Fails with an error unless that run has left
 * `op` as the check's serial one did. */
MlirLogicalResult braid_determinism_confirm(const BraidDeterminismReport *report, MlirOperation op,
                                            MlirLogicalResult outcome);

/* Makes the runner's runs, present and future, start no further pass or task of a fork, and fail
 * with no diagnostic. Any thread may call this at any time, and so may a signal handler. */
void braid_runner_cancel(BraidRunner *runner);

/* Installs the handler of LLVM's fatal errors now, and not with the first job. Inside a job such an
 * error only fails the job. Elsewhere the handler calls braid_cleanups_run before it prints the
 * error, so that output which was waiting comes first. LLVM has room for only one handler. */
void braid_handle_fatal_errors(void);

#ifdef __cplusplus
}
#endif
#endif
