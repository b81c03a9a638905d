/* Telling which lent managers would be one and the same in a serial run.
 *
 * A serial run has one instance of each pass, and a pool of one thread. Here a manager that a pass
 * keeps has a copy in each clone, and a pass may keep a copy for each thread. Those are *twins*.
 * Each is initialized, but only one initialization may show.
 *
 * A manager that a pass makes for one op has no twin, however alike the next may be. It shows
 * itself by being on the stack, or by going while its pass is running. */
#ifndef BRAID_PLAN_ORIGIN_H
#define BRAID_PLAN_ORIGIN_H

#include "plan/initialization.h"
#include "plan/plan.h"

typedef struct Origin Origin;

/* For a manager that `lender`, the calling task's pass, has not lent before. `call` is the strand
 * with which that pass began. The run owns the origin, which it may give to a twin too. Returns
 * null, which the other calls accept, if the manager can have no twin. */
Origin *braid__origin_create(Plans *plans, MlirOpPassManager manager, BraidPass *lender,
                             const Strand *call);

/* Says that `lender` has lent a new manager at this one's address. */
void braid__origin_note_replaced(Origin *origin, const BraidPass *lender);

/* Makes the passes of the manager's plan twins of those in its twins' plans. */
void braid__origin_adopt(Origin *origin, Plan *plan);

/* Returns a reference to what all the twins share. `has_turn` says that all earlier runs of the
 * pass have ended, so that it is known whether it keeps its managers. */
Once *braid__origin_once(Origin *origin, bool has_turn);

/* Whether the manager is a local variable of the calling task's. */
bool braid__manager_is_local(MlirOpPassManager manager);

/* What a pass keeps also lasts from one run of its PassManager to the next. The first call takes
 * over what the last run's twins shared, or drops it. The second leaves it for the next run. */
void braid__origins_inherit(Plans *plans, bool is_wanted);
void braid__origins_destroy(Plans *plans);

#endif
