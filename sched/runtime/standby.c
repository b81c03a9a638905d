/* Workers far beyond the CPUs add no speed. Each needs its own pass instances and heap, and the
 * costliest task, which should start first and run flat out, gets a sliver of a CPU and ends last.
 * When there are that many, all but one for each CPU are therefore standby workers, which take a
 * task only when the others seem to be blocked.
 *
 * Standby workers queue on a lock. Its holder watches the other workers, and moves on once no task
 * has finished for a while: a short one if the CPUs are mostly idle, and otherwise a long one, in
 * case the workers are busy waiting. It runs at most one task before it queues again.
 *
 * To sleep.c a queued standby worker is awake, so a wake-up that picks one is put off, but not
 * lost. It picks one only if no worker with a lower index is asleep and free. A join never queues.
 *
 * Threads are started one at a time. A waker that finds `summoned` set starts none: the standby
 * worker that will clear it looks for a task afterwards, and if it finds one it makes the next
 * wake-up itself. Both sides are sequentially consistent, so that standby worker sees the waker's
 * task.
 *
 * Progress: while a standby worker is queued, tasks keep finishing or standby workers keep moving
 * on. So tasks that wait for each other still get every worker in the end. */
#include "runtime/standby.h"

#include "runtime/worker.h"
#include "support/os.h"

enum {
  /* Up to the larger of these there are no standby workers: a few workers too many cost little, and
   * fill in at once for those that wait for a child process. */
  HARMLESS_WORKERS = 4,
  HARMLESS_PER_CPU = 2,
  /* Longer leaves the CPUs idle when the workers are blocked; shorter disturbs them more often. */
  NAP_NS = 10000000,
  /* Fewer takes long tasks for busy waiting. */
  MAX_BUSY_NAPS = 10,
};

void braid__standby_init(Standby *standby, unsigned cpus, const BraidSchedulerOptions *options) {
  /* A seed asks for as many interleavings as can be had. */
  bool has_any =
      !options->seed && options->workers > BRAID_MAX(HARMLESS_PER_CPU * cpus, HARMLESS_WORKERS);
  standby->first_worker = (int)(has_any ? cpus : options->workers);
  atomic_init(&standby->ended, false);
  atomic_init(&standby->summoned, false);
  pthread_mutex_init(&standby->turn, NULL);
}

void braid__standby_destroy(Standby *standby) { pthread_mutex_destroy(&standby->turn); }

static uint64_t tasks_finished(BraidScheduler *scheduler) {
  uint64_t total = 0;
  for (Worker *worker = atomic_load(&scheduler->roster); worker; worker = worker->next)
    total += atomic_load_explicit(&worker->finished, memory_order_relaxed);
  return total;
}

/* Returns whether the process kept at least half of the CPUs busy meanwhile. */
static bool nap(Standby *standby) {
  uint64_t before_ns = braid__clock_ns(CLOCK_PROCESS_CPUTIME_ID);
  braid__nap_while(&standby->ended, false, NAP_NS);
  uint64_t used_ns = braid__clock_ns(CLOCK_PROCESS_CPUTIME_ID) - before_ns;
  return 2 * used_ns >= (uint64_t)standby->first_worker * NAP_NS;
}

void braid__standby_wait(BraidScheduler *scheduler) {
  Standby *standby = &scheduler->standby;
  if (atomic_load(&standby->ended))
    return;
  pthread_mutex_lock(&standby->turn);
  for (int busy_naps = 0; !atomic_load(&standby->ended);) {
    uint64_t finished = tasks_finished(scheduler);
    bool busy = nap(standby);
    if (tasks_finished(scheduler) != finished)
      busy_naps = 0;
    else if (!busy || ++busy_naps == MAX_BUSY_NAPS)
      break;
  }
  pthread_mutex_unlock(&standby->turn);
}

bool braid__standby_summon(Standby *standby) {
  return atomic_load(&standby->ended) ||
         (!atomic_load(&standby->summoned) && !atomic_exchange(&standby->summoned, true));
}

void braid__standby_arrive(Standby *standby) { atomic_store(&standby->summoned, false); }

void braid__standby_end(Standby *standby) {
  if (!atomic_load(&standby->ended) && !atomic_exchange(&standby->ended, true))
    braid__wake_waiters(&standby->ended);
}
