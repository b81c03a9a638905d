/* Counting what happens to the calling thread. Unless it is a worker of a scheduler that has a
 * trace, each of these costs one test and does nothing. */
#ifndef BRAID_RUNTIME_COUNTING_H
#define BRAID_RUNTIME_COUNTING_H

#include "runtime/worker.h"
#include "trace/events.h"

static inline bool braid__is_counting(void) {
  return BRAID_UNLIKELY(braid__this_worker && braid__this_worker->scheduler->trace);
}

static inline void braid__count(WorkerCount count) {
  if (braid__is_counting())
    braid__trace_count(braid__this_worker->scheduler->trace, count);
}

/* For a caller that has found that it is counting. */
static inline void braid__count_queue_depth(uint64_t depth) {
  braid__trace_queue_depth(braid__this_worker->scheduler->trace, depth);
}

/* Takes the lock, and counts if it has to wait. */
static inline void braid__lock_counting(pthread_mutex_t *lock, WorkerCount waits) {
  if (braid__is_counting() && pthread_mutex_trylock(lock) == 0)
    return;
  braid__count(waits);
  pthread_mutex_lock(lock);
}

#endif
