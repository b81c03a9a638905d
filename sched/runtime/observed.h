/* The slower path that a task takes when a trace, a seed, a replay or the policy watches it. */
#ifndef BRAID_RUNTIME_OBSERVED_H
#define BRAID_RUNTIME_OBSERVED_H

#include "runtime/worker.h"

/* For a task that has been counted in its group. `self` may be null. Returns true if a replay has
 * taken the task over, and false if the caller is to make it ready. */
bool braid__observe_spawn(Worker *self, BraidTask *task);

/* Calls the task's function. */
void braid__run_observed(Worker *self, BraidTask *task);

#endif
