/* Ready tasks are held, and only the one whose entry is next can be taken, by the one worker that
 * the script names. The script moves on when that task has started. Tasks then run at once as they
 * did before; it is only their starts that are ordered.
 *
 * A task that the script cannot know goes to the inbox at once: one without a key, and one that a
 * guest ran.
 *
 * Progress. The recorded run shows that the order is possible: whatever the next task needs is done
 * by tasks that started before it. That fails if this run makes other tasks, or takes locks of its
 * own in another order. A task that the script lacks is noticed when it becomes ready. Anything
 * else shows as a script that does not move on, which a watchdog notices. In each case the replay
 * *goes astray*: it notes why, and from then on every task goes to the inbox, which is a complete
 * policy.
 *
 * No wake-up is lost, since a task becomes takeable only under the lock, `take` looks under the
 * lock, and whoever made the change then wakes the entry's worker. */
#include "replay/replay.h"

#include "runtime/sleep.h"
#include "support/os.h"

/* The input and the pipeline are the trace's, so the cause is a flag or a later release. */
#define ADVICE "; record it again, with this Braid and these flags"

enum {
  NAP_NS = 20000000,
  /* With no worker awake for this many naps, nobody will make the next task. */
  STILL_NAPS = 10,
  /* A worker that is awake may be blocked on a task that is held, or only be slow. An entry may be
   * late by this many naps, and by this many times as long as it took in the trace. Naps are
   * counted, not timed, so that a stop in a debugger is one nap. */
  PATIENT_NAPS = 250,
  PATIENCE_FACTOR = 50,
};

typedef BRAID_ARRAY(BraidTask *) Tasks;

struct Replay {
  /* Constant. */
  Script script;
  BraidScheduler *scheduler;
  pthread_t watchdog;
  bool has_watchdog;

  atomic_uint has_ended;

  pthread_mutex_t lock; /* guards the rest */
  BraidTask **held;     /* for each entry */
  Tasks beyond;         /* those that an interrupted script lacks, held until it runs out */
  size_t num_held;      /* of both kinds */
  size_t next;          /* the entry */
  BraidTask *starting;  /* the task of that entry, once it has been taken */
  bool is_free;         /* it has gone astray, or an interrupted script has run out */
  Problem difference;
};

Problem braid__replay_open(const char *path, Replay **replay) {
  Replay *self = *replay = BRAID_NEW(Replay);
  pthread_mutex_init(&self->lock, NULL);
  Problem problem = braid__script_read(&self->script, path);
  self->held = BRAID_NEW_ARRAY(BraidTask *, self->script.entries.count);
  return problem;
}

Problem braid__replay_close(Replay *replay) {
  Problem difference = replay->difference;
  braid__script_destroy(&replay->script);
  pthread_mutex_destroy(&replay->lock);
  free((void *)replay->held);
  free((void *)replay->beyond.items);
  free(replay);
  return difference;
}

const Script *braid__replay_script(const Replay *replay) { return &replay->script; }

static const ScriptEntry *next_entry(const Replay *replay) {
  const Script *script = &replay->script;
  return replay->next < script->entries.count ? &script->entries.items[replay->next] : NULL;
}

static const char *summary_of(const ScriptEntry *entry) {
  return entry->summary ? entry->summary : "a task";
}

static bool is_guests(const Replay *replay, const ScriptEntry *entry) {
  return entry->worker >= replay->script.workers;
}

static void go_astray(Replay *replay, Problem difference) {
  assert(!replay->is_free);
  replay->difference = difference;
  replay->is_free = true;
}

static Tasks take_all_held(Replay *replay) {
  Tasks tasks = replay->beyond;
  for (size_t i = replay->next; i < replay->script.entries.count; i++)
    if (replay->held[i])
      BRAID_PUSH(tasks, replay->held[i]);
  replay->beyond = (Tasks){0};
  replay->next = replay->script.entries.count;
  replay->num_held = 0;
  return tasks;
}

/* Ends every change. Waking may start a thread or call `take`, so it is done without the lock. */
static void unlock_and_wake(Replay *replay) {
  while (next_entry(replay) && is_guests(replay, next_entry(replay)))
    replay->next++;
  const ScriptEntry *entry = next_entry(replay);
  replay->is_free |= !entry && replay->script.is_interrupted;
  Tasks freed = replay->is_free ? take_all_held(replay) : (Tasks){0};
  bool is_ready = entry && !replay->is_free && replay->held[replay->next];
  pthread_mutex_unlock(&replay->lock);

  if (is_ready)
    braid__wake_worker(&replay->scheduler->workers[entry->worker]);
  BRAID_EACH (task, freed)
    braid__post(replay->scheduler, *task);
  free((void *)freed.items);
}

static Problem compare(const ScriptEntry *entry, const BraidTaskInfo *info) {
  if (entry && (!entry->summary || entry->digest == braid__digest_task(info)))
    return NULL;
  char *summary = braid__summarize_task(info);
  Problem problem =
      entry
          ? braid__problem("this run has %s where the trace has %s" ADVICE, summary, entry->summary)
          : braid__problem("this run has %s, which the trace lacks" ADVICE, summary);
  free(summary);
  return problem;
}

/* Two tasks could have the same key, if only by chance, and then the second has no entry. */
static const ScriptEntry *unused_entry(const Replay *replay, uint64_t key) {
  const ScriptEntry *entry = braid__script_find(&replay->script, key);
  if (!entry || is_guests(replay, entry))
    return entry;
  size_t index = (size_t)(entry - replay->script.entries.items);
  return index >= replay->next + (replay->starting != NULL) && !replay->held[index] ? entry : NULL;
}

/* Returns false if the task is to go to the inbox. */
static bool keep(Replay *replay, BraidTask *task) {
  const ScriptEntry *entry = unused_entry(replay, task->key);
  if (!entry && replay->script.is_interrupted) {
    BRAID_PUSH(replay->beyond, task);
    return true;
  }
  Problem difference = compare(entry, braid_task_info(task));
  if (difference)
    go_astray(replay, difference);
  if (!entry || difference || is_guests(replay, entry))
    return false;
  replay->held[entry - replay->script.entries.items] = task;
  return true;
}

void braid__replay_hold(Replay *replay, BraidTask *task) {
  pthread_mutex_lock(&replay->lock);
  bool is_kept = task->key && !replay->is_free && keep(replay, task);
  replay->num_held += is_kept;
  unlock_and_wake(replay);
  if (!is_kept)
    braid__post(replay->scheduler, task);
}

static BraidTask *take(void *state, unsigned worker, const BraidGroup *within) {
  Replay *replay = state;
  pthread_mutex_lock(&replay->lock);
  const ScriptEntry *entry = next_entry(replay);
  BraidTask *task = entry && entry->worker == worker ? replay->held[replay->next] : NULL;
  bool is_taken = task && braid_task_is_within(task, within);
  if (is_taken) {
    replay->held[replay->next] = NULL;
    replay->num_held--;
    replay->starting = task;
  }
  pthread_mutex_unlock(&replay->lock);
  return is_taken ? task : NULL;
}

const BraidPolicy braid__replay_policy = {.name = "replay", .take = take, .looks_at_tasks = true};

void braid__replay_started(Replay *replay, const BraidTask *task) {
  pthread_mutex_lock(&replay->lock);
  if (replay->starting == task) {
    replay->starting = NULL;
    replay->next += !replay->is_free;
  }
  unlock_and_wake(replay);
}

static bool is_anybody_awake(BraidScheduler *scheduler) {
  for (Worker *worker = atomic_load(&scheduler->roster); worker; worker = worker->next)
    if (atomic_load(&worker->state) == WORKER_AWAKE &&
        (worker->index != NO_INDEX || atomic_load(&worker->taken)))
      return true;
  return false;
}

static uint64_t naps_allowed(const Replay *replay) {
  const ScriptEntry *entry = next_entry(replay);
  uint64_t recorded_ns = entry->start_ns - (replay->next > 0 ? entry[-1].start_ns : 0);
  return PATIENT_NAPS + PATIENCE_FACTOR * recorded_ns / NAP_NS;
}

static Problem describe_stall(const Replay *replay) {
  const ScriptEntry *entry = next_entry(replay);
  if (replay->held[replay->next])
    return braid__problem(
        "the trace goes on with %s on worker %u, which did not come for it" ADVICE,
        summary_of(entry), entry->worker);
  return braid__problem("the trace goes on with %s, which this run did not make" ADVICE,
                        summary_of(entry));
}

/* The last moments of an interrupted trace can have a task, and lack one that it waited for. */
static void end_stall(Replay *replay) {
  if (replay->beyond.count > 0)
    replay->is_free = true;
  else
    go_astray(replay, describe_stall(replay));
}

static void *watch(void *data) {
  Replay *replay = data;
  uint64_t naps = 0, still_naps = 0;
  for (size_t seen = 0; !atomic_load(&replay->has_ended);) {
    braid__nap_while(&replay->has_ended, false, NAP_NS);
    pthread_mutex_lock(&replay->lock);
    bool is_late = replay->num_held > 0 && replay->next == seen;
    seen = replay->next;
    naps = is_late ? naps + 1 : 0;
    still_naps = is_late && !is_anybody_awake(replay->scheduler) ? still_naps + 1 : 0;
    if (is_late && (still_naps >= STILL_NAPS || naps >= naps_allowed(replay)))
      end_stall(replay);
    unlock_and_wake(replay);
  }
  return NULL;
}

void braid__replay_begin(Replay *replay, BraidScheduler *scheduler) {
  replay->scheduler = scheduler;
  braid__standby_end(&scheduler->standby);
  pthread_mutex_lock(&replay->lock);
  int error = pthread_create(&replay->watchdog, NULL, watch, replay);
  replay->has_watchdog = !error;
  if (error)
    go_astray(replay, braid__problem("cannot create a thread: %s", strerror(error)));
  unlock_and_wake(replay);
}

void braid__replay_end(Replay *replay) {
  atomic_store(&replay->has_ended, true);
  braid__wake_waiters(&replay->has_ended);
  if (replay->has_watchdog)
    pthread_join(replay->watchdog, NULL);
  pthread_mutex_lock(&replay->lock);
  int error = braid_scheduler_thread_error(replay->scheduler);
  if (!replay->is_free && error)
    go_astray(replay, braid__problem("cannot create every worker: %s", strerror(error)));
  else if (!replay->is_free && next_entry(replay))
    go_astray(replay, describe_stall(replay));
  unlock_and_wake(replay);
}
