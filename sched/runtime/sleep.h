/* Putting idle workers to sleep and waking them. sleep.c has the argument that no wake-up is lost.
 */
#ifndef BRAID_RUNTIME_SLEEP_H
#define BRAID_RUNTIME_SLEEP_H

#include "runtime/worker.h"

/* An idle worker first polls, for about as long as a sleep and a wake-up would take. */
enum { SPIN_NS = 50000 };

/* Announces that `self` will sleep until there is a task within `within` (any task, for null), or
 * that group finishes. The caller must then look once more for either, and cancel or commit. */
void braid__sleep_announce(Worker *self, const BraidGroup *within);
void braid__sleep_cancel(Worker *self);
void braid__sleep_commit(Worker *self);

/* Wakes or starts one worker that may run a task of `group`, which may since have been freed.
 * With null, it picks a worker that may run anything. */
void braid__wake_for(BraidScheduler *scheduler, const BraidGroup *group);

/* Wakes or starts `worker`. If it has no thread, its tasks go to the inbox. */
void braid__wake_worker(Worker *worker);

/* Wakes those who are joining `group`, which may since have been freed; null wakes the workers that
 * join nothing. */
void braid__wake_joiners(BraidScheduler *scheduler, const BraidGroup *group);

/* Moves all that the policy has for `worker` to the inbox. For that worker itself, or for anyone if
 * it has no thread. */
void braid__pass_on_tasks(Worker *worker);

/* Moves a task that was already counted to the inbox, and wakes a worker for it. */
void braid__post(BraidScheduler *scheduler, BraidTask *task);

#endif
