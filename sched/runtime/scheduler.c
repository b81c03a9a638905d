/* A scheduler's life, from its options to the end of its threads. */
#include "explore/explorer.h"
#include "policies/builtin.h"
#include "replay/replay.h"
#include "runtime/sleep.h"

#include "braid/trace.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>

static BraidSchedulerOptions with_defaults(BraidSchedulerOptions options, unsigned cpus) {
  if (!options.policy)
    options.policy = &braid__steal_policy;
  Jobserver jobserver = options.ignores_jobserver ? JOBSERVER_NONE : braid__jobserver_connect();
  options.ignores_jobserver = jobserver != JOBSERVER_CONNECTED;
  if (!options.workers)
    options.workers = jobserver == JOBSERVER_WITHHELD ? 1 : cpus;
  if (options.policy->max_workers)
    options.workers = BRAID_MIN(options.workers, options.policy->max_workers);
  if (options.order == BRAID_ORDER_DEFAULT)
    options.order = options.policy->order ? options.policy->order : BRAID_ORDER_COST;
  return options;
}

static void note_text(BraidTrace *trace, const char *key, const char *text) {
  braid_trace_note(trace, (BraidTraceArg){.key = key, .text = text, .length = strlen(text)});
}

static void describe_in_trace(BraidScheduler *scheduler) {
  BraidTrace *trace = scheduler->trace;
  braid_trace_note(trace, (BraidTraceArg){.key = "workers", .number = scheduler->num_workers});
  braid_trace_note(trace, (BraidTraceArg){.key = "width", .number = scheduler->width});
  if (scheduler->grain)
    braid_trace_note(trace, (BraidTraceArg){.key = "grain", .number = (int64_t)scheduler->grain});
  braid_trace_note(trace, (BraidTraceArg){.key = "cpus", .number = braid_default_workers()});
  note_text(trace, "policy", scheduler->policy.name);
  note_text(trace, "order", scheduler->order == BRAID_ORDER_COST ? "cost" : "source");
  const Topology *topology = braid__placement_topology(scheduler->placement);
  if (topology) {
    Text text = {0};
    braid__topology_describe(topology, &text);
    note_text(trace, "topology", braid__text_string(&text));
    free(text.data);
  }
}

BraidScheduler *braid__scheduler_create(BraidSchedulerOptions given, Replay *replay) {
  if (replay) {
    given.policy = &braid__replay_policy;
    given.workers = braid__replay_script(replay)->workers;
    given.grain = braid__replay_script(replay)->grain;
    given.ignores_jobserver = true;
  }
  unsigned cpus = braid_default_workers();
  BraidSchedulerOptions chosen = with_defaults(given, cpus);
  Placement *placement =
      chosen.workers <= BRAID_MAX_WORKERS ? braid__placement_create(&chosen) : NULL;
  if (!placement) {
    errno = EINVAL;
    return NULL;
  }

  BraidScheduler *scheduler = BRAID_NEW_ALIGNED(BraidScheduler, 1);
  scheduler->policy = *chosen.policy;
  scheduler->policy_state = replay ? replay : chosen.policy->create(placement);
  scheduler->replay = replay;
  scheduler->trace = chosen.trace;
  scheduler->placement = placement;
  scheduler->num_workers = chosen.workers;
  scheduler->width = replay ? braid__replay_script(replay)->width : chosen.workers;
  scheduler->order = chosen.order;
  scheduler->is_observed =
      chosen.trace || chosen.seed || chosen.policy->looks_at_tasks || chosen.policy->finish;
  scheduler->seed = chosen.seed;
  scheduler->grain = chosen.grain;
  scheduler->spins = chosen.workers <= cpus;
  scheduler->needs_tokens = !chosen.ignores_jobserver;
  /* Without the descriptor, stopping is only slower. */
  scheduler->stop_event = scheduler->needs_tokens ? eventfd(0, EFD_CLOEXEC) : -1;
  scheduler->workers = BRAID_NEW_ALIGNED(Worker, chosen.workers);
  for (unsigned i = 0; i < chosen.workers; i++) {
    braid__worker_init(&scheduler->workers[i], scheduler, (int)i);
    if (i > 0)
      scheduler->workers[i - 1].next = &scheduler->workers[i];
  }
  atomic_init(&scheduler->roster, scheduler->workers);
  atomic_init(&scheduler->idle, (int)chosen.workers - 1);
  braid__queue_init(&scheduler->inbox);
  braid__standby_init(&scheduler->standby, cpus, &chosen);
  pthread_mutex_init(&scheduler->lock, NULL);
  if (scheduler->trace)
    describe_in_trace(scheduler);
  if (replay)
    braid__replay_begin(replay, scheduler);
  return scheduler;
}

BraidScheduler *braid_scheduler_create(const BraidSchedulerOptions *options) {
  return braid__scheduler_create(BRAID_OR_ZERO(options), NULL);
}

void braid_scheduler_destroy(BraidScheduler *scheduler) {
  if (!scheduler)
    return;
  if (scheduler->replay)
    braid__replay_end(scheduler->replay);
  /* A worker may still be starting another for a task that has long finished. Under the lock, each
   * thread either exists already or never will. */
  pthread_mutex_lock(&scheduler->lock);
  atomic_store(&scheduler->stopping, true);
  pthread_mutex_unlock(&scheduler->lock);
  braid__standby_end(&scheduler->standby);
  if (scheduler->stop_event >= 0)
    eventfd_write(scheduler->stop_event, 1);
  braid__wake_joiners(scheduler, NULL);
  for (unsigned i = 1; i < scheduler->num_workers; i++) {
    pthread_mutex_lock(&scheduler->lock);
    bool has_thread = scheduler->workers[i].has_thread;
    pthread_mutex_unlock(&scheduler->lock);
    if (has_thread)
      pthread_join(scheduler->workers[i].thread, NULL);
  }

  for (Worker *worker = atomic_load(&scheduler->roster), *next; worker; worker = next) {
    next = worker->next;
    braid__worker_destroy(worker);
    if (worker->index == NO_INDEX)
      free(worker);
  }
  for (BraidGroup *group; (group = scheduler->free_shared_groups); free(group))
    scheduler->free_shared_groups = group->next_free;
  if (!scheduler->replay)
    scheduler->policy.destroy(scheduler->policy_state);
  braid__placement_destroy(scheduler->placement);
  braid__queue_destroy(&scheduler->inbox);
  braid__standby_destroy(&scheduler->standby);
  pthread_mutex_destroy(&scheduler->lock);
  if (scheduler->stop_event >= 0)
    close(scheduler->stop_event);
  free(scheduler->workers);
  free(scheduler);
}

unsigned braid_scheduler_workers(const BraidScheduler *scheduler) { return scheduler->num_workers; }

unsigned braid_scheduler_width(const BraidScheduler *scheduler) { return scheduler->width; }

uint64_t braid_scheduler_grain(const BraidScheduler *scheduler) { return scheduler->grain; }

unsigned braid_scheduler_threads_started(const BraidScheduler *scheduler) {
  return atomic_load_explicit(&scheduler->threads_started, memory_order_relaxed);
}

int braid_scheduler_thread_error(const BraidScheduler *scheduler) {
  return atomic_load_explicit(&scheduler->thread_error, memory_order_relaxed);
}

BraidTrace *braid_scheduler_trace(const BraidScheduler *scheduler) { return scheduler->trace; }

bool braid_scheduler_is_sequential(const BraidScheduler *scheduler) {
  return scheduler->num_workers == 1 && !scheduler->trace && !scheduler->seed && !scheduler->replay;
}

/* A trace records costs whatever the order, so that it can be simulated in either. A replay needs
 * them because they decide how loops are cut. */
bool braid_scheduler_wants_costs(const BraidScheduler *scheduler) {
  if (braid__explored_task)
    return false;
  return scheduler->trace || scheduler->replay ||
         (scheduler->num_workers > 1 && scheduler->order == BRAID_ORDER_COST);
}

void braid_scheduler_enter(BraidScheduler *scheduler, BraidTaskFn fn, void *data) {
  Worker *self = braid__worker_hold(scheduler);
  fn(data);
  braid__worker_release(self);
}
