/* Running plans. Every function here needs a strand that belongs to the run. */
#ifndef BRAID_EXEC_EXECUTE_H
#define BRAID_EXEC_EXECUTE_H

#include "plan/plan.h"

/* Runs the plan's steps on the frame's op until one fails. `category` is the scope's. */
bool braid__execute(const Frame *frame, Plan *plan, const char *category);

/* Runs the plan on the op of `analyses`, which is nested under that of `outer`, in a new frame. */
bool braid__execute_nested(const Frame *outer, BraidAnalyses *analyses, Plan *plan,
                           const char *category);

/* stage.c */
bool braid__execute_stage(const Frame *frame, const Step *stage);

/* Returns an array, for free(), of `cost(data, i)` for each i; or null if the run has no use for
 * it. It calls `cost` in parallel when there are many. */
uint64_t *braid__estimate(const Run *run, size_t count, uint64_t (*cost)(void *data, size_t index),
                          void *data);

/* A guess at the microseconds that the plan will take on an op. */
uint64_t braid__plan_cost(const Plan *plan, BraidAnalyses *analyses);

/* native.c. Runs one of MLIR's passes, and any pipelines that it starts. */
NativeOutcome braid__execute_native(const Frame *frame, const Step *step, MlirPass instance);

#endif
