/* Running plans. Every function here needs a strand that belongs to the run, unless it says
 * otherwise. */
#ifndef BRAID_EXEC_EXECUTE_H
#define BRAID_EXEC_EXECUTE_H

#include "exec/run.h"

/* Runs the plan's steps on the op of `analyses` until one fails. `caller` is the stage or the pass
 * that asks for it, and is null at the start of a run. */
bool braid__execute(Run *run, const PassCall *caller, BraidAnalyses *analyses, Plan *plan,
                    bool is_dynamic);

/* Returns hooks that open a scope for each C++ analysis, and call `inner` inside it. */
Instrumentor *braid__analysis_hooks_create(Instrumentor *inner);

/* runner.c. Before the outermost frame's steps: makes the run serial once there is a mixed struct
 * (bridge/structs.h), and turns off the context's threads if it is serial. */
void braid__run_update_threading(Run *run);

/* stage.c */

bool braid__execute_stage(const PassCall *call, const Step *stage, BraidScope *scope);

/* Runs the items of a loop as strands of their own, or `in_turn` one by one on this thread. Either
 * way their output comes in index order. */
void braid__fan_out(const BraidLoop *loop, bool in_turn);

/* Returns an array, for free(), of `cost(data, i)` for each i; or null if the run has no use for
 * it. It calls `cost` in parallel when there are many. */
uint64_t *braid__estimate(const Run *run, size_t count, uint64_t (*cost)(void *data, size_t index),
                          void *data);

/* A guess at the microseconds that the plan will take on an op. */
uint64_t braid__plan_cost(const Plan *plan, BraidAnalyses *analyses);

/* Returns an array, for free(), of braid__is_tied for each child of the frame's op; or null if none
 * is. */
bool *braid__find_ties(const Frame *frame);

/* overlap.c */

/* How many stages, from the one at `index` on, a child may go through without waiting. */
size_t braid__overlapping_stages(const Frame *frame, const Plan *plan, size_t index);
bool braid__execute_overlapping(const PassCall *call, const Step *stages, size_t count);

/* dynamic.c. What a C++ pass's runPipeline calls, on any thread. */
bool braid__handle_run_pipeline(PipelineHandler *handler, MlirOpPassManager manager,
                                MlirOperation target);

/* foreign_threads.c */

/* Calls `work` on behalf of a pass, from a thread or task that has no strand of its run. The output
 * is held, and filed under `target`, which may be null. */
bool braid__call_from_foreign_thread(PassCall *call, MlirOperation target, bool (*work)(void *data),
                                     void *data);

/* Commits what is held, once the pass has returned. */
void braid__commit_held_output(PassCall *call);

#endif
