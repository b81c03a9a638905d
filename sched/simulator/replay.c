/* A discrete-event replay, on one thread.
 *
 * A virtual worker is either due, at a known time, or idle. The one that is due first advances
 * until it starts more work or finds nothing that it may run. Each has a stack of tasks, as a real
 * worker does, so a joiner that helps with a long task returns late here too. After tasks become
 * ready, the idle workers ask the policy for them. */
#include "machine/placement.h"
#include "policies/queue.h"
#include "policies/registry.h"
#include "runtime/loop.h"
#include "simulator/graph.h"

#include <errno.h>

/* A step whose tasks have been made. It lives until the replay ends, since a policy may look at a
 * group that has been joined. */
typedef struct Fork {
  BraidGroup group; /* first, so that a task's group is its fork; `local` counts what is left */
  LoopRun run;
  const GraphStep *step;
  unsigned joiner;
} Fork;

/* A task that has started. */
typedef struct Frame {
  BraidTask *task; /* null for the root */
  GraphTask steps;
  size_t next_step;
  Fork *joining;
} Frame;

typedef struct VirtualWorker {
  BRAID_ARRAY(Frame) stack;
  bool is_due;
} VirtualWorker;

typedef struct Event {
  uint64_t ns;
  unsigned worker;
} Event;

typedef struct Replay {
  TaskQueue inbox;
  const BraidGraph *graph;
  BraidSimulationOptions options;
  void *policy_state;
  VirtualWorker *workers;
  Fork *forks;
  size_t num_forks;
  Event *due; /* a binary heap */
  size_t num_due;
  uint64_t now_ns;
  size_t ready_tasks;
  bool has_new_tasks; /* since the idle workers last looked */
} Replay;

static bool is_earlier(Event a, Event b) {
  return a.ns != b.ns ? a.ns < b.ns : a.worker < b.worker;
}

static void resume_after(Replay *replay, unsigned worker, uint64_t ns) {
  Event event = {replay->now_ns + ns, worker};
  size_t hole = replay->num_due++;
  for (; hole > 0 && is_earlier(event, replay->due[(hole - 1) / 2]); hole = (hole - 1) / 2)
    replay->due[hole] = replay->due[(hole - 1) / 2];
  replay->due[hole] = event;
  replay->workers[worker].is_due = true;
}

/* Moves the clock to the first worker that is due, and returns that worker. */
static unsigned next_due(Replay *replay) {
  Event *heap = replay->due, first = heap[0], last = heap[--replay->num_due];
  size_t hole = 0;
  for (size_t child; (child = 2 * hole + 1) < replay->num_due; hole = child) {
    child += child + 1 < replay->num_due && is_earlier(heap[child + 1], heap[child]);
    if (!is_earlier(heap[child], last))
      break;
    heap[hole] = heap[child];
  }
  heap[hole] = last;
  replay->now_ns = first.ns;
  replay->workers[first.worker].is_due = false;
  return first.worker;
}

static Fork *fork_of(const BraidTask *task) { return (Fork *)task->group; }

static Frame *top_frame(const Replay *replay, unsigned worker) {
  const VirtualWorker *self = &replay->workers[worker];
  return self->stack.count ? &self->stack.items[self->stack.count - 1] : NULL;
}

static void submit(Replay *replay, unsigned worker, BraidTask *task) {
  replay->ready_tasks++;
  replay->has_new_tasks = true;
  if (fork_of(task)->step->kind == GRAPH_DIVISIBLE)
    braid__queue_append(&replay->inbox, task);
  else
    replay->options.policy->push(replay->policy_state, worker, task);
}

static Fork *open_fork(Replay *replay, unsigned worker, const GraphStep *step) {
  Fork *fork = &replay->forks[replay->num_forks++];
  BraidTask *parent = top_frame(replay, worker)->task;
  braid__group_set_parent(&fork->group, parent ? parent->group : NULL);
  fork->step = step;
  fork->joiner = worker;

  BraidLoop pieces = {.count = BRAID_MIN(step->max_pieces, replay->options.workers)};
  const BraidLoop *loop = fork->run.loop = step->loop ? step->loop : &pieces;
  for (size_t i = 0; i < loop->count; i++)
    BRAID_PUSH(fork->run.batches, (Batch){.first = i, .cost = braid__loop_cost(loop, i)});
  braid__loop_make_tasks(&fork->run, &fork->group, replay->options.order, NULL);
  fork->run.loop = NULL;
  fork->group.local = (long)loop->count;
  for (size_t i = 0; i < fork->run.ranking.count; i++)
    submit(replay, worker, &fork->run.ranking.tasks[i]);
  return fork;
}

static BraidTask *find_task(Replay *replay, unsigned worker) {
  const Frame *frame = top_frame(replay, worker);
  const BraidGroup *within = frame ? &frame->joining->group : NULL;
  BraidTask *task;
  while ((task = replay->options.policy->take(replay->policy_state, worker, within))) {
    if (braid_task_is_within(task, within))
      return task;
    braid__queue_append(&replay->inbox, task);
    replay->has_new_tasks = true;
  }
  return braid__queue_take(&replay->inbox, within);
}

/* For a worker that is joining or has no task. It stays idle if there is none for it. */
static void start_task(Replay *replay, unsigned worker) {
  BraidTask *task = replay->ready_tasks ? find_task(replay, worker) : NULL;
  if (!task)
    return;
  replay->ready_tasks--;
  const Fork *fork = fork_of(task);
  size_t index = ((const Batch *)task->data)->first, count = fork->run.batches.count;
  Frame frame = {.task = task};
  if (fork->step->kind == GRAPH_LOOP)
    frame.steps = replay->graph->tasks.items[fork->step->first_task + index];
  BRAID_PUSH(replay->workers[worker].stack, frame);
  /* A loop has no length of its own. The pieces of divisible work share the remainder. */
  resume_after(replay, worker, fork->step->ns / count + (index < fork->step->ns % count));
}

static void finish_task(Replay *replay, unsigned worker, const BraidTask *task) {
  Fork *fork = fork_of(task);
  const LoopRun *run = &fork->run;
  size_t index = ((const Batch *)task->data)->first;
  if (run->successors)
    for (size_t i = run->first_successor[index]; i < run->first_successor[index + 1]; i++) {
      Batch *successor = &run->batches.items[run->successors[i]];
      if (atomic_fetch_sub_explicit(&successor->blockers, 1, memory_order_relaxed) == 1)
        submit(replay, worker, successor->task);
    }
  if (--fork->group.local == 0 && fork->joiner != worker && !replay->workers[fork->joiner].is_due)
    resume_after(replay, fork->joiner, 0);
}

/* Runs a worker until it is due again or idle. Returns true when the root has finished. */
static bool advance(Replay *replay, unsigned worker) {
  Frame *frame;
  while ((frame = top_frame(replay, worker)) && !(frame->joining && frame->joining->group.local)) {
    if (frame->next_step == frame->steps.count) {
      if (!frame->task)
        return true;
      replay->workers[worker].stack.count--;
      finish_task(replay, worker, frame->task);
      continue;
    }
    const GraphStep *step = &frame->steps.items[frame->next_step++];
    if (step->kind == GRAPH_WORK) {
      resume_after(replay, worker, step->ns);
      return false;
    }
    frame->joining = open_fork(replay, worker, step);
  }
  start_task(replay, worker);
  return false;
}

static void wake_idle_workers(Replay *replay) {
  while (replay->has_new_tasks) {
    replay->has_new_tasks = false;
    for (unsigned i = 0; i < replay->options.workers && replay->ready_tasks; i++)
      if (!replay->workers[i].is_due)
        start_task(replay, i);
  }
}

static bool run_to_end(Replay *replay) {
  BRAID_PUSH(replay->workers[0].stack,
             (Frame){.steps = replay->graph->tasks.items[BRAID_GRAPH_ROOT]});
  resume_after(replay, 0, 0);
  while (replay->num_due) {
    if (advance(replay, next_due(replay)))
      return true;
    wake_idle_workers(replay);
  }
  return false;
}

static BraidSimulationOptions with_defaults(BraidSimulationOptions options,
                                            const BraidPolicy *policy) {
  options.policy = policy;
  options.workers = BRAID_MAX(options.workers, 1);
  if (options.policy->max_workers)
    options.workers = BRAID_MIN(options.workers, options.policy->max_workers);
  if (options.order == BRAID_ORDER_DEFAULT)
    options.order = options.policy->order ? options.policy->order : BRAID_ORDER_COST;
  return options;
}

/* All workers are equally near each other, so that the host machine has no say. */
static Placement *create_flat_machine(unsigned workers) {
  return braid__placement_create(&(BraidSchedulerOptions){.workers = workers, .topology = "pu:1"});
}

int braid_simulate_sized(const BraidGraph *graph, const BraidSimulationOptions *options,
                         BraidPrediction *prediction, size_t options_size, size_t prediction_size,
                         size_t policy_size) {
  BraidSimulationOptions given = BRAID_READ_SIZED(BraidSimulationOptions, options, options_size);
  BraidPolicy policy = braid__policy_read(given.policy, policy_size);
  Replay replay = {.graph = graph, .options = with_defaults(given, &policy)};
  unsigned workers = replay.options.workers;
  Placement *placement = workers <= BRAID_MAX_WORKERS ? create_flat_machine(workers) : NULL;
  if (!placement)
    return EINVAL;
  replay.policy_state = replay.options.policy->create(placement);
  replay.workers = BRAID_NEW_ARRAY(VirtualWorker, workers);
  replay.due = BRAID_NEW_ARRAY(Event, workers);
  replay.forks = BRAID_NEW_ALIGNED(Fork, graph->num_groups + 1);
  braid__queue_init(&replay.inbox);

  bool finished = run_to_end(&replay);
  BraidPrediction result = {replay.now_ns, graph->work_ns, workers, replay.options.order};
  memset(prediction, 0, prediction_size);
  braid__copy_sized(prediction, prediction_size, &result, sizeof result);

  replay.options.policy->destroy(replay.policy_state);
  braid__placement_destroy(placement);
  braid__queue_destroy(&replay.inbox);
  for (size_t i = 0; i < replay.num_forks; i++)
    braid__loop_release(&replay.forks[i].run);
  for (unsigned i = 0; i < workers; i++)
    free(replay.workers[i].stack.items);
  free(replay.forks);
  free(replay.due);
  free(replay.workers);
  return finished ? 0 : EDEADLK;
}
