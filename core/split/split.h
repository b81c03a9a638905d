/* Running module passes on shards. See braid/split.h. */
#ifndef BRAID_SPLIT_SPLIT_H
#define BRAID_SPLIT_SPLIT_H

#include "exec/run.h"

typedef struct Split Split;

/* Why the last split of a plan was given up. Zero is none. */
typedef struct Rollback {
  size_t step;           /* no earlier pass may be fused with the one at this index */
  const char *why_whole; /* if it is not null, that pass must also run whole */
} Rollback;

/* Decides how the pass at `index` of the plan is to run on the frame's op, which is a module. The
 * passes after it may be fused with it. `instances` are the frame's, and must stay idle. `rollback`
 * is the frame's too, and is both read and written. */
Split *braid__split_plan(const Frame *frame, Plan *plan, Instances *instances, size_t index,
                         Rollback *rollback);
void braid__split_destroy(Split *split);

/* How many passes the split takes on; 0 if the pass must run whole, or if it has been given up. */
size_t braid__split_length(const Split *split);

/* Notes what was decided, for the trace. The scope must end before the split does. */
void braid__split_note(const Split *split, BraidScope *scope);

/* Runs the passes, verifying between them. The first instance is then left as if it had done all
 * of that itself, except that the module's C++ analyses are already up to date.
 *
 * Returns false if it gave up. Then it is as if no pass had run, and the rollback says why. */
bool braid__split_run(Split *split);

/* Why no pass may be split in this frame, even with splitting on; or null. */
const char *braid__obstacle_to_splitting(const Frame *frame);

/* Whether splitting is on, and nobody would notice that a step has no scope around all of it. */
bool braid__may_fuse_steps(const Frame *frame);

#endif
