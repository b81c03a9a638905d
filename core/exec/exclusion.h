/* What may not run at once. Every such decision is made here; claim.h covers the separate question
 * of who owns an op.
 *
 * A plan's threading is the strictest of its passes'. A loop whose plans need it takes turns, and
 * each strand carries what its loops have let run beside it. A dynamic pipeline that the planner
 * did not see is checked against that, and refused if it comes too late to have been kept apart. */
#ifndef BRAID_EXEC_EXCLUSION_H
#define BRAID_EXEC_EXCLUSION_H

#include "exec/run.h"

/* Whether ops like `op` must go one at a time, in source order, through work of this threading. */
bool braid__must_take_turns(BraidThreading threading, MlirOperation op);

/* The same for this very op, which nothing may be changing. A gpu.module need not take turns if
 * nothing that it holds can make a pass of the plan write outside it. */
bool braid__op_must_take_turns(const Plan *plan, MlirOperation op);

/* Whether the calling pass's op holds a tie (braid__op_is_tie), so that the pass's loops and forks
 * must go in turn. It searches on the first call, which must come before the pass has started
 * either. The pass may have changed the op by then, so no cached answer will do. */
bool braid__pass_has_ties(void);

/* Whether the pass, if it ran on `op` now, might write outside it. */
bool braid__may_stray(const BraidPass *prototype, MlirOperation op);

/* Whether the calling task may run the plan of a dynamic pipeline on `target`. Reports it if not.
 */
bool braid__admit_threading(const Plan *plan, MlirOperation target);

/* Whether the calling thread may run the pass. Reports it if not. */
bool braid__admit_thread(const Run *run, const BraidPass *pass, MlirOperation op);

/* Why no pass may be split in this frame, even with splitting on; or null. */
const char *braid__obstacle_to_splitting(const Frame *frame);

/* Whether splitting is on, and nobody would notice that a step has no scope around all of it. */
bool braid__may_fuse_steps(const Frame *frame);

/* Whether nothing runs beside the calling task, so that it may load a dialect. */
bool braid__may_load_dialects(void);

/* Each returns what a piece of work inherits, given what its starter has. */
Exclusion braid__exclusion_for_plan(Exclusion starter, MlirOperation op);
Exclusion braid__exclusion_for_pass(Exclusion starter, const BraidPass *pass, MlirOperation op);
Exclusion braid__exclusion_for_parallel_work(Exclusion starter);
Exclusion braid__exclusion_for_mlir_loop(Exclusion starter, MlirContext context);

/* One of MLIR's own pass managers knows nothing of threading. So while it holds a C pass that must
 * take turns, the loops of that context stay on their thread if its pool is Braid's; and whatever
 * the pool, such passes exclude each other with a lock. Any thread may call these. */
typedef struct ContextLock ContextLock;

ContextLock *braid__context_lock_retain(MlirContext context);
void braid__context_lock_release(ContextLock *lock);

/* The lock is recursive. */
void braid__context_lock(ContextLock *lock);
void braid__context_unlock(ContextLock *lock);

#endif
