/* Running module passes on shards. See braid/split.h. */
#ifndef BRAID_EXEC_SPLIT_H
#define BRAID_EXEC_SPLIT_H

#include "exec/run.h"

typedef struct Split Split;

/* Decides how the pass at `index` of the plan is to run on the frame's op, which is a module. The
 * passes after it may be fused with it. `instances` are the frame's, and must stay idle. */
Split *braid__split_plan(const Frame *frame, Plan *plan, Instances *instances, size_t index);
void braid__split_destroy(Split *split);

/* How many passes the split takes on; 0 if the pass must run whole. */
size_t braid__split_length(const Split *split);

/* Notes what was decided, for the trace. The scope must end before the split does. */
void braid__split_note(const Split *split, BraidScope *scope);

/* Runs the passes, verifying between them. The first instance is then left as if it had done all
 * of that itself, except that the module's C++ analyses have already been invalidated. */
void braid__split_run(Split *split);

#endif
