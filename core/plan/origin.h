/* Telling which dynamic pipelines' managers would be one and the same in a serial run.
 *
 * A serial run has one instance of each pass, and a pool of one thread. Here a manager that a pass
 * keeps has a copy in each clone, and a pass may keep a copy for each thread. Those are *replicas*.
 * Each is initialized, but only one initialization may show.
 *
 * A manager that a pass makes for one op has no replica, however alike the next may be. It shows
 * itself by being on the stack, or by going while its pass is running. */
#ifndef BRAID_PLAN_ORIGIN_H
#define BRAID_PLAN_ORIGIN_H

#include "plan/initialization.h"
#include "plan/plan.h"

typedef struct Origin Origin;

/* For a manager that `caller`, the calling task's pass, has not run before. `call` is the strand
 * with which that pass began. The run owns the origin, which it may give to a replica too. Returns
 * null, which the other calls accept, if the manager can have no replica. */
Origin *braid__origin_create(Plans *plans, MlirOpPassManager manager, BraidPass *caller,
                             const Strand *call);

/* Says that `caller` has run a new manager at this one's address. */
void braid__origin_note_replaced(Origin *origin, const BraidPass *caller);

/* Makes the passes of the manager's plan replicas of those in its replicas' plans. */
void braid__origin_adopt(Origin *origin, Plan *plan);

/* Returns a reference to what all the replicas share. `has_turn` says that all earlier runs of the
 * pass have ended, so that it is known whether it keeps its managers. */
Initialization *braid__origin_initialization(Origin *origin, bool has_turn);

/* What a pass keeps also lasts from one run of its PassManager to the next. The first call takes
 * over what the last run's replicas shared, or drops it. The second leaves it for the next run. */
void braid__origins_inherit(Plans *plans, bool is_wanted);
void braid__origins_destroy(Plans *plans);

#endif
