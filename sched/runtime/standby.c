/* Workers far beyond the CPUs add no speed. Each needs its own pass instances and heap, and the
 * costliest task, which should start first and run flat out, gets a sliver of a CPU and ends last.
 * Such workers are therefore spares, which take a task only when the others seem to be blocked.
 *
 * Spares queue on a lock. Its holder watches the other workers, and moves on once none has finished
 * a task for STALL_NS. It runs at most one task before it queues again.
 *
 * To sleep.c a queued spare is awake, so a wake-up that picks one is put off, but not lost. It
 * picks one only if no worker with a lower index is asleep and free. A join never queues.
 *
 * Progress: while a spare is queued, in every two STALL_NS a task finishes or a spare moves on. So
 * tasks that wait for each other still get every worker in the end. */
#include "runtime/standby.h"

#include "runtime/worker.h"
#include "support/os.h"

enum {
  /* A few more workers than CPUs cost little, and fill in at once for those that wait for a child
   * process or sleep in a join. */
  WORKERS_PER_CPU = 2,
  MIN_REGULAR_WORKERS = 4,
  /* Shorter takes long tasks for blocked ones; longer leaves CPUs idle when they are blocked. */
  STALL_NS = 20000000,
};

void braid__standby_init(Standby *standby, unsigned cpus, const BraidSchedulerOptions *options) {
  /* A seed asks for as many interleavings as can be had. */
  unsigned regular = BRAID_MAX(WORKERS_PER_CPU * cpus, MIN_REGULAR_WORKERS);
  standby->first_spare = (int)(options->seed ? options->workers : regular);
  atomic_init(&standby->ended, false);
  pthread_mutex_init(&standby->turn, NULL);
}

void braid__standby_destroy(Standby *standby) { pthread_mutex_destroy(&standby->turn); }

static uint64_t tasks_finished(BraidScheduler *scheduler) {
  uint64_t total = 0;
  for (Worker *worker = atomic_load(&scheduler->roster); worker; worker = worker->next)
    total += atomic_load_explicit(&worker->finished, memory_order_relaxed);
  return total;
}

void braid__standby_wait(BraidScheduler *scheduler) {
  Standby *standby = &scheduler->standby;
  if (atomic_load(&standby->ended))
    return;
  pthread_mutex_lock(&standby->turn);
  uint64_t before;
  do {
    before = tasks_finished(scheduler);
    braid__nap_while(&standby->ended, false, STALL_NS);
  } while (!atomic_load(&standby->ended) && tasks_finished(scheduler) != before);
  pthread_mutex_unlock(&standby->turn);
}

void braid__standby_end(Standby *standby) {
  if (!atomic_load(&standby->ended) && !atomic_exchange(&standby->ended, true))
    braid__wake_waiters(&standby->ended);
}
