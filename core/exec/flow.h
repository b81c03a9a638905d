/* A flow takes units of IR through a series of steps, with no barrier between the steps.
 *
 * Its output is that of a run with barriers: ordered by step and then by unit, and ending with the
 * first step in which any unit failed. Other units may have gone further by then, so only the IR
 * that a failure leaves behind can tell the two apart. */
#ifndef BRAID_EXEC_FLOW_H
#define BRAID_EXEC_FLOW_H

#include "exec/run.h"

typedef enum FlowResult {
  FLOW_DONE,
  FLOW_LATER,        /* the step's output is dropped, and the next round tries it again */
  FLOW_FAILED,       /* the other units still count for this step */
  FLOW_FAILED_FIRST, /* a run with barriers would not have taken this step on later units */
} FlowResult;

typedef FlowResult (*FlowStep)(void *data, size_t unit, size_t step);

typedef struct Flow Flow;

/* `costs` is for each unit, may be null, and must last as long as the flow. With `are_parts`, the
 * steps are parts of the caller's own work, and open no scopes of their own. */
Flow *braid__flow_create(size_t num_units, size_t num_steps, const uint64_t *costs, bool are_parts);

/* Takes each unit as far as it will go, all in parallel. Returns whether any has more to do. */
bool braid__flow_round(Flow *flow, FlowStep take_step, DescribeFn describe, void *data);

/* Commits the output and frees the flow. Returns false if a step failed. */
bool braid__flow_finish(Flow *flow);

/* Why nothing may run out of its turn in this frame, or null. The second also asks whether anybody
 * would notice that a step has no scope around all of its units. */
const char *braid__why_no_flow(const Frame *frame);
bool braid__may_fuse_steps(const Frame *frame);

/* What braid__why_no_flow would say with splitting on. */
const char *braid__obstacle_to_flow(const Frame *frame);

#endif
