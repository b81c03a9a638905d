/* Keeping spare workers out of the way. standby.c says when they get to work. */
#ifndef BRAID_RUNTIME_STANDBY_H
#define BRAID_RUNTIME_STANDBY_H

#include "braid/scheduler.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct Standby {
  int first_spare;      /* a worker's index; constant */
  atomic_uint ended;    /* spares now work as the others do */
  pthread_mutex_t turn; /* held by the spare that is watching */
} Standby;

void braid__standby_init(Standby *standby, unsigned cpus, const BraidSchedulerOptions *options);
void braid__standby_destroy(Standby *standby);

/* For a spare that is in no task and no join. Returns when it should look for one task. */
void braid__standby_wait(BraidScheduler *scheduler);

/* Lets all spares through, for good. Any thread may call this, any number of times. */
void braid__standby_end(Standby *standby);

#endif
