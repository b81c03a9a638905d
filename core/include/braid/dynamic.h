/* Dynamic pipelines: those that a pass runs, from `run` or from any task or thread that it starts,
 * on its own op or on ops nested under it. A C++ pass's runPipeline is braid_run_manager.
 *
 * These get a located error and a failed result:
 *   - a target that is neither the pass's op nor nested under it, is unregistered, is not
 *     IsolatedFromAbove, or does not match the anchor of a BraidPipeline;
 *   - a target on which, or on whose ancestor or descendant, the pass has a pipeline in flight;
 *   - a pipeline that was not declared, if it needs a dialect that is not loaded, or must run
 *     serially where other work is parallel;
 *   - nesting deeper than BRAID_MAX_DYNAMIC_DEPTH.
 *
 * Output is a serial run's for pipelines that `run`, a task of a fork or one of MLIR's parallel
 * loops starts. That of pipelines from other tasks and threads comes when the pass returns, in the
 * order of their targets in the IR. An overlap between two tasks, or with a pipeline that waits for
 * others in its fork, is a mistake that is caught only when the two really meet.
 *
 * While a pipeline is in flight its target belongs to it: the pass must not read or change the
 * target or its analyses. A failed pipeline does not fail the pass; braid_pass_fail does. */
#ifndef BRAID_DYNAMIC_H
#define BRAID_DYNAMIC_H

#include "braid/pass.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { BRAID_MAX_DYNAMIC_DEPTH = 1024 };

/* From `construct` or `initialize`: says that the pass may run `pipeline`, so that its dialects
 * are loaded before the first task starts and its passes' threading is respected. The caller still
 * owns the pipeline, and must leave it as it is until `destruct`. */
void braid_pass_declare(BraidPass *pass, BraidPipeline *pipeline);

/* Returns the pipeline for a list of elements such as "cse,canonicalize". The run owns it and
 * parses each text once. From `construct` or `initialize`, this also declares it. Returns null if
 * the text does not parse, having given the reason to `on_error`, which may be null. */
BraidPipeline *braid_pass_intern(BraidPass *pass, MlirStringRef elements,
                                 MlirStringCallback on_error, void *data);

/* Runs `pipeline` on `op` and returns when it is done. */
MlirLogicalResult braid_run_pipeline(BraidPass *pass, BraidPipeline *pipeline, MlirOperation op);

/* Likewise for a manager, which may be changed or destroyed whenever no call is using it. Any
 * number of calls may use one at once: the first runs its own passes, and the others run clones. As
 * in MLIR, it may load dialects that nobody declared, provided that nothing else can be running. */
MlirLogicalResult braid_run_manager(BraidPass *pass, MlirOpPassManager manager, MlirOperation op);

/* A fork runs many pipelines and tasks at once. They start when it is waited for, costliest first,
 * so the pass can go on walking the IR while it spawns. Their diagnostics and IR dumps come out in
 * the order of spawning. A fork belongs to the task that opened it. */
typedef struct BraidFork BraidFork;

BraidFork *braid_fork_open(BraidPass *pass);

/* Each returns the index of what it spawned: 0, 1, 2 and so on. */
size_t braid_spawn_pipeline(BraidFork *fork, BraidPipeline *pipeline, MlirOperation op);
size_t braid_spawn_manager(BraidFork *fork, MlirOpPassManager manager, MlirOperation op);
size_t braid_spawn_task(BraidFork *fork, MlirLogicalResult (*task)(BraidPass *pass, void *data),
                        void *data, uint64_t cost);

/* The cost to give a task that works on `op`: what the runner knows it to be, or else `guess`. */
uint64_t braid_pass_expected_cost(const BraidPass *pass, MlirOperation op, uint64_t guess);

/* `after` starts only when `before`, which was spawned earlier, has succeeded, and is skipped if
 * that fails. Pipelines that are ordered like this may overlap in the IR. */
void braid_fork_order(BraidFork *fork, size_t before, size_t after);

/* Runs everything, frees the fork, and fails if anything did. A failure cancels nothing but what
 * is ordered after it. */
MlirLogicalResult braid_fork_wait(BraidFork *fork);

#ifdef __cplusplus
}
#endif
#endif
