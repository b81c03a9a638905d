/* Keeping standby workers out of the way. standby.c says when they get to work. */
#ifndef BRAID_RUNTIME_STANDBY_H
#define BRAID_RUNTIME_STANDBY_H

#include "braid/scheduler.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct Standby {
  int first_worker;     /* the index of the first standby worker; constant */
  atomic_uint ended;    /* standby workers now work as the others do */
  atomic_bool summoned; /* one has been started and has yet to look for its first task */
  pthread_mutex_t turn; /* held by the standby worker that is watching */
} Standby;

void braid__standby_init(Standby *standby, unsigned cpus, const BraidSchedulerOptions *options);
void braid__standby_destroy(Standby *standby);

/* For a standby worker that is in no task and no join. Returns when it should look for one task. */
void braid__standby_wait(BraidScheduler *scheduler);

/* Returns whether the caller may start a standby worker. If so, that standby worker must call
 * `braid__standby_arrive` just before it first looks for a task, or the caller must if it starts
 * none after all. */
bool braid__standby_summon(Standby *standby);
void braid__standby_arrive(Standby *standby);

/* Lets all standby workers through, for good. Any thread may call this, any number of times. */
void braid__standby_end(Standby *standby);

#endif
