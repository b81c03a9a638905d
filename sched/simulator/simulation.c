/* A discrete-event simulation, on one thread.
 *
 * A virtual worker is either due, at a known time, or idle. The one that is due first advances
 * until it starts more work or finds nothing that it may run. Each has a stack of tasks, as a real
 * worker does, so a joiner that helps with a long task returns late here too. After tasks become
 * ready, the idle workers ask the policy for them. */
#include "machine/placement.h"
#include "policies/builtin.h"
#include "policies/queue.h"
#include "runtime/loop.h"
#include "runtime/sleep.h"
#include "simulator/event_queue.h"
#include "simulator/graph.h"

#include <errno.h>

/* A step whose tasks have been made. It lives until the simulation ends, since a policy may look at
 * a group that has been joined. */
typedef struct LiveGroup {
  BraidGroup group; /* first, so that a task's group leads here; `local` counts what is left */
  LoopRun run;
  const GraphStep *step;
  Pieces pieces; /* if there are any, they are its tasks */
  unsigned joiner;
  size_t pushed; /* of the tasks that are ready at first */
  uint64_t tag;
} LiveGroup;

/* A task that has started. */
typedef struct Frame {
  BraidTask *task; /* null for the root */
  GraphTask steps;
  size_t next_step;
  LiveGroup *joining;
  Lineage lineage;
  uint64_t last_tag;
  double start_wall_ns;
} Frame;

typedef struct VirtualWorker {
  BRAID_ARRAY(Frame) stack;
  bool is_due;
  uint64_t sleeps_at_ns; /* if it stays idle */
  uint64_t owed_ns;      /* what scheduling has cost it since it was last due */
} VirtualWorker;

typedef struct Simulation {
  TaskQueue inbox;
  const BraidGraph *graph;
  BraidSimulationOptions options;
  void *policy_state;
  VirtualWorker *workers;
  LiveGroup *groups;
  size_t num_groups;
  EventQueue events;
  BraidCalibration costs; /* zero if there is none */
  uint64_t lock_free_ns;  /* on the clock of work */
  size_t ready_tasks;
  bool has_new_tasks; /* since the idle workers last looked */
} Simulation;

static void resume_after_work(Simulation *simulation, unsigned worker, uint64_t ns,
                              bool is_steady) {
  VirtualWorker *self = &simulation->workers[worker];
  braid__event_queue_add(&simulation->events, worker, self->owed_ns + ns, is_steady);
  self->is_due = true;
  self->owed_ns = 0;
}

static void resume_after(Simulation *simulation, unsigned worker, uint64_t ns) {
  resume_after_work(simulation, worker, ns, false);
}

/* Moves the clocks to the first worker that is due, and returns that worker. */
static unsigned next_due(Simulation *simulation) {
  unsigned worker = braid__event_queue_next(&simulation->events, &simulation->costs);
  simulation->workers[worker].sleeps_at_ns = simulation->events.work_ns + SPIN_NS;
  simulation->workers[worker].is_due = false;
  return worker;
}

static LiveGroup *live_group_of(const BraidTask *task) { return (LiveGroup *)task->group; }

static Frame *top_frame(const Simulation *simulation, unsigned worker) {
  const VirtualWorker *self = &simulation->workers[worker];
  return self->stack.count ? &self->stack.items[self->stack.count - 1] : NULL;
}

static void report(const Simulation *simulation, BraidSimulationEventKind kind, unsigned worker,
                   uint64_t tag) {
  if (simulation->options.on_event)
    simulation->options.on_event(
        &(BraidSimulationEvent){kind, worker, tag, (uint64_t)simulation->events.wall_ns},
        simulation->options.data);
}

static bool is_divisible(const BraidTask *task) {
  return live_group_of(task)->step->kind == GRAPH_DIVISIBLE;
}

/* Workers get the lock in the order in which they ask for it. */
static void charge_for_lock(Simulation *simulation, unsigned worker, const BraidTask *task) {
  if (!simulation->costs.lock_ns || simulation->options.workers == 1 ||
      !(is_divisible(task) || simulation->options.policy->has_one_lock))
    return;
  VirtualWorker *self = &simulation->workers[worker];
  simulation->lock_free_ns =
      BRAID_MAX(simulation->lock_free_ns, simulation->events.work_ns) + simulation->costs.lock_ns;
  self->owed_ns += simulation->lock_free_ns - simulation->events.work_ns;
}

static void charge_for_waking(Simulation *simulation, unsigned worker) {
  VirtualWorker *self = &simulation->workers[worker];
  if (simulation->events.work_ns >= self->sleeps_at_ns)
    self->owed_ns += simulation->costs.wake_ns;
}

static void submit(Simulation *simulation, unsigned worker, BraidTask *task) {
  simulation->ready_tasks++;
  simulation->has_new_tasks = true;
  simulation->workers[worker].owed_ns += simulation->costs.spawn_ns;
  charge_for_lock(simulation, worker, task);
  task->spawner = (int16_t)worker;
  if (is_divisible(task))
    braid__queue_append(&simulation->inbox, task);
  else
    simulation->options.policy->push(simulation->policy_state, worker, task);
}

static void describe_piece(void *data, size_t index, BraidTaskInfo *info) {
  const LiveGroup *live = data;
  const BraidLoop *loop = live->step->loop;
  if (loop && loop->describe)
    loop->describe(loop->data, live->pieces.items[index].origin, info);
}

static LiveGroup *open_group(Simulation *simulation, unsigned worker, const GraphStep *step) {
  LiveGroup *live = &simulation->groups[simulation->num_groups++];
  Frame *frame = top_frame(simulation, worker);
  braid__group_set_parent(&live->group, frame->task ? frame->task->group : NULL);
  live->step = step;
  live->joiner = worker;
  live->tag = frame->last_tag;

  live->pieces = braid__step_pieces(step, &simulation->options);
  BraidLoop of_pieces = {live->pieces.count, .data = live, .describe = describe_piece};
  const BraidLoop *loop = live->run.loop = live->pieces.count ? &of_pieces : step->loop;
  for (size_t i = 0; i < loop->count; i++)
    BRAID_PUSH(live->run.batches, (Batch){.first = i,
                                          .cost = live->pieces.count ? live->pieces.items[i].size
                                                                     : braid__loop_cost(loop, i)});
  braid__loop_make_tasks(&live->run, &live->group, simulation->options.order, NULL);
  braid__loop_identify_tasks(&live->run, &frame->lineage);
  live->run.loop = NULL;
  live->group.local = (long)loop->count;
  for (size_t i = 0; i < live->run.ranking.count; i++) /* one may be traded for before its push */
    live->run.ranking.tasks[i].spawner = (int16_t)worker;
  return live;
}

static BraidTask *find_task(Simulation *simulation, unsigned worker) {
  const Frame *frame = top_frame(simulation, worker);
  const BraidGroup *within = frame ? &frame->joining->group : NULL;
  BraidTask *task;
  while ((task = simulation->options.policy->take(simulation->policy_state, worker, within))) {
    if (braid_task_is_within(task, within))
      return task;
    braid__queue_append(&simulation->inbox, task);
    simulation->has_new_tasks = true;
  }
  return braid__queue_take(&simulation->inbox, within);
}

/* For a worker that is joining or has no task. It stays idle if there is none for it. */
static void start_task(Simulation *simulation, unsigned worker) {
  BraidTask *task = simulation->ready_tasks ? find_task(simulation, worker) : NULL;
  if (!task)
    return;
  simulation->ready_tasks--;
  const LiveGroup *live = live_group_of(task);
  size_t index = ((const Batch *)task->data)->first;
  Frame frame = {task, .lineage.key = task->key, .start_wall_ns = simulation->events.wall_ns};
  if (!live->pieces.count)
    frame.steps = simulation->graph->tasks.items[live->step->first_task + index];
  BRAID_PUSH(simulation->workers[worker].stack, frame);
  charge_for_waking(simulation, worker);
  charge_for_lock(simulation, worker, task);
  if (task->spawner != (int)worker)
    simulation->workers[worker].owed_ns += simulation->costs.steal_ns;
  if (is_divisible(task))
    report(simulation, BRAID_BEGAN_PIECE, worker, live->tag);
  resume_after(simulation, worker, live->pieces.count ? live->pieces.items[index].ns : 0);
}

static void finish_task(Simulation *simulation, unsigned worker, const Frame *frame) {
  const BraidTask *task = frame->task;
  LiveGroup *live = live_group_of(task);
  const LoopRun *run = &live->run;
  size_t index = ((const Batch *)task->data)->first;
  if (run->successors)
    for (size_t i = run->first_successor[index]; i < run->first_successor[index + 1]; i++) {
      Batch *successor = &run->batches.items[run->successors[i]];
      if (atomic_fetch_sub_explicit(&successor->blockers, 1, memory_order_relaxed) == 1)
        submit(simulation, worker, successor->task);
    }
  if (is_divisible(task))
    report(simulation, BRAID_ENDED_PIECE, worker, live->tag);
  if (simulation->options.policy->finish)
    simulation->options.policy->finish(
        simulation->policy_state, worker, task,
        (uint64_t)(simulation->events.wall_ns - frame->start_wall_ns));
  if (--live->group.local == 0 && live->joiner != worker &&
      !simulation->workers[live->joiner].is_due) {
    charge_for_waking(simulation, live->joiner);
    resume_after(simulation, live->joiner, 0);
  }
}

/* Returns false if a push has taken time, so that the worker is due again for the next. */
static bool push_tasks(Simulation *simulation, unsigned worker, LiveGroup *live) {
  while (live->pushed < live->run.ranking.count) {
    submit(simulation, worker, &live->run.ranking.tasks[live->pushed++]);
    if (simulation->workers[worker].owed_ns) {
      resume_after(simulation, worker, 0);
      return false;
    }
  }
  return true;
}

/* Runs a worker until it is due again or idle. Returns true when the root has finished. */
static bool advance(Simulation *simulation, unsigned worker) {
  Frame *frame;
  while ((frame = top_frame(simulation, worker)) &&
         !(frame->joining && frame->joining->group.local)) {
    if (frame->next_step == frame->steps.count) {
      if (!frame->task)
        return true;
      simulation->workers[worker].stack.count--;
      finish_task(simulation, worker, frame);
      continue;
    }
    const GraphStep *step = &frame->steps.items[frame->next_step++];
    if (step->kind == GRAPH_WORK) {
      resume_after_work(simulation, worker, step->ns, step->is_steady);
      return false;
    }
    if (step->kind == GRAPH_MARK)
      report(simulation, BRAID_REACHED_MARK, worker, frame->last_tag = step->tag);
    else
      frame->joining = open_group(simulation, worker, step);
  }
  if (!frame || push_tasks(simulation, worker, frame->joining))
    start_task(simulation, worker);
  return false;
}

static void wake_idle_workers(Simulation *simulation) {
  while (simulation->has_new_tasks) {
    simulation->has_new_tasks = false;
    for (unsigned i = 0; i < simulation->options.workers && simulation->ready_tasks; i++)
      if (!simulation->workers[i].is_due)
        start_task(simulation, i);
  }
}

static bool run_to_end(Simulation *simulation) {
  BRAID_PUSH(
      simulation->workers[0].stack,
      (Frame){.steps = simulation->graph->tasks.items[BRAID_GRAPH_ROOT], .lineage.key = ROOT_KEY});
  resume_after(simulation, 0, 0);
  while (braid__event_queue_count(&simulation->events)) {
    if (advance(simulation, next_due(simulation)))
      return true;
    wake_idle_workers(simulation);
  }
  return false;
}

static BraidSimulationOptions with_defaults(BraidSimulationOptions options) {
  if (!options.policy)
    options.policy = &braid__steal_policy;
  options.workers = BRAID_MAX(options.workers, 1);
  if (options.policy->max_workers)
    options.workers = BRAID_MIN(options.workers, options.policy->max_workers);
  if (options.order == BRAID_ORDER_DEFAULT)
    options.order = options.policy->order ? options.policy->order : BRAID_ORDER_COST;
  return options;
}

/* All workers are equally near each other, so that the host machine has no say. */
static Placement *create_flat_machine(unsigned workers, const BraidPolicy *policy) {
  return braid__placement_create(&(BraidSchedulerOptions){workers, policy, .topology = "pu:1"});
}

int braid_simulate(const BraidGraph *graph, const BraidSimulationOptions *options,
                   BraidPrediction *prediction) {
  Simulation simulation = {.graph = graph, .options = with_defaults(BRAID_OR_ZERO(options))};
  unsigned workers = simulation.options.workers;
  Placement *placement =
      workers <= BRAID_MAX_WORKERS ? create_flat_machine(workers, simulation.options.policy) : NULL;
  if (!placement)
    return EINVAL;
  if (simulation.options.calibration)
    simulation.costs = *simulation.options.calibration;
  simulation.policy_state = simulation.options.policy->create(placement);
  simulation.workers = BRAID_NEW_ARRAY(VirtualWorker, workers);
  simulation.groups = BRAID_NEW_ALIGNED(LiveGroup, graph->num_groups + 1);
  braid__queue_init(&simulation.inbox);

  bool finished = run_to_end(&simulation);
  *prediction = (BraidPrediction){(uint64_t)simulation.events.wall_ns, graph->work_ns, workers,
                                  simulation.options.order};

  simulation.options.policy->destroy(simulation.policy_state);
  braid__placement_destroy(placement);
  braid__queue_destroy(&simulation.inbox);
  for (size_t i = 0; i < simulation.num_groups; i++) {
    braid__loop_release(&simulation.groups[i].run);
    free(simulation.groups[i].pieces.items);
  }
  for (unsigned i = 0; i < workers; i++)
    free(simulation.workers[i].stack.items);
  free(simulation.groups);
  braid__event_queue_destroy(&simulation.events);
  free(simulation.workers);
  return finished ? 0 : EDEADLK;
}
