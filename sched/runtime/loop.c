/* Loops: cutting items into tasks, ranking the tasks, and releasing those that wait for others.
 *
 * The cut depends on the costs alone, not on the workers or the order. A trace taken with one
 * worker therefore holds the tasks that any other run would have had. */
#include "runtime/loop.h"

#include "explore/explorer.h"
#include "runtime/worker.h"
#include "trace/events.h"

enum {
  /* A task stops taking neighbours at this cost. Larger hides more of the scheduler's overhead;
   * smaller leaves less to one worker at the end. */
  BATCH_COST = 256,
  /* Costs are guesses, so a loop keeps about this many tasks, however cheap it claims to be. */
  MIN_TASKS = 512,
};

static void cut(LoopRun *run, uint64_t batch_cost) {
  const BraidLoop *loop = run->loop;
  uint64_t total = 0;
  for (size_t i = 0; i < loop->count; i++)
    total += braid__loop_cost(loop, i);
  uint64_t limit = loop->num_edges ? 0 : BRAID_MIN(batch_cost, total / MIN_TASKS);
  for (size_t i = 0; i < loop->count;) {
    Batch batch = {.run = run, .first = i, .cost = braid__loop_cost(loop, i)};
    for (i++; i < loop->count && batch.cost + braid__loop_cost(loop, i) <= limit; i++)
      batch.cost += braid__loop_cost(loop, i);
    batch.end = i;
    BRAID_PUSH(run->batches, batch);
  }
}

static void link_edges(LoopRun *run) {
  const BraidLoop *loop = run->loop;
  Batch *batches = run->batches.items;
  size_t *first = run->first_successor = BRAID_NEW_ARRAY(size_t, loop->count + 1);
  run->successors = BRAID_NEW_ARRAY(size_t, loop->num_edges);
  for (size_t i = 0; i < loop->num_edges; i++) {
    first[loop->edges[i].before]++;
    atomic_fetch_add_explicit(&batches[loop->edges[i].after].blockers, 1, memory_order_relaxed);
  }
  for (size_t i = 1; i <= loop->count; i++)
    first[i] += first[i - 1];
  for (size_t i = loop->num_edges; i-- > 0;)
    run->successors[--first[loop->edges[i].before]] = loop->edges[i].after;

  for (size_t i = loop->count; i-- > 0;) {
    uint64_t chain = 0;
    for (size_t j = first[i]; j < first[i + 1]; j++)
      chain = BRAID_MAX(chain, batches[run->successors[j]].cost);
    batches[i].cost += chain;
  }
}

static bool is_blocked(const Batch *batch) {
  return atomic_load_explicit(&batch->blockers, memory_order_relaxed) > 0;
}

static int compare_batches(const void *left, const void *right) {
  const Batch *a = *(Batch *const *)left, *b = *(Batch *const *)right;
  if (is_blocked(a) != is_blocked(b))
    return is_blocked(a) ? 1 : -1;
  return a->key != b->key ? BRAID_COMPARE(a->key, b->key) : BRAID_COMPARE(a->first, b->first);
}

/* Returns the batches in starting order, those that are ready first. */
static Batch **rank(LoopRun *run, BraidOrder order, uint64_t *random) {
  Batch **ranked = BRAID_NEW_ARRAY(Batch *, run->batches.count), **next = ranked;
  BRAID_EACH (batch, run->batches) {
    if (random)
      batch->key = braid__random(random);
    else if (order == BRAID_ORDER_COST)
      batch->key = UINT64_MAX - batch->cost;
    *next++ = batch;
  }
  qsort((void *)ranked, run->batches.count, sizeof(Batch *), compare_batches);
  return ranked;
}

static void run_batch(void *data) {
  Batch *batch = data;
  LoopRun *run = batch->run;
  for (size_t i = batch->first; i < batch->end; i++)
    run->loop->body(run->loop->data, i);
  if (!run->successors)
    return;
  for (size_t i = run->first_successor[batch->first]; i < run->first_successor[batch->end]; i++) {
    Batch *successor = &run->batches.items[run->successors[i]];
    /* Acquire and release: the last to finish passes on what all the others wrote. */
    if (atomic_fetch_sub_explicit(&successor->blockers, 1, memory_order_acq_rel) == 1)
      braid__submit(braid__worker_find(run->scheduler), successor->task);
  }
}

/* Task ids follow the items, which is how a reader of the trace recovers the source order. */
static void record_in_trace(LoopRun *run, BraidTrace *trace) {
  uint64_t first_id = braid__trace_new_ids(trace, run->batches.count);
  for (size_t i = 0; i < run->batches.count; i++)
    run->batches.items[i].task->id = first_id + i;
  for (size_t i = 0; i < run->loop->num_edges; i++)
    braid__trace_edge(trace, first_id + run->loop->edges[i].before,
                      first_id + run->loop->edges[i].after, braid_trace_mark(trace).wall_ns);
}

void braid__loop_make_tasks(LoopRun *run, BraidGroup *group, BraidOrder order, uint64_t *random) {
  if (run->loop->num_edges)
    link_edges(run);
  Batch **ranked = rank(run, order, random);
  Ranking *ranking = &run->ranking;
  ranking->tasks = BRAID_NEW_ARRAY(BraidTask, run->batches.count);
  for (size_t i = 0; i < run->batches.count; i++) {
    ranked[i]->task = &ranking->tasks[i];
    ranking->tasks[i] = (BraidTask){.fn = run_batch,
                                    .data = ranked[i],
                                    .group = group,
                                    .ranking = is_blocked(ranked[i]) ? NULL : ranking,
                                    .cost = ranked[i]->cost,
                                    .rank = (uint32_t)i,
                                    .owned_by_loop = true};
    ranking->count += !is_blocked(ranked[i]);
  }
  free((void *)ranked);
}

void braid__loop_identify_tasks(LoopRun *run, Lineage *lineage) {
  const BraidLoop *loop = run->loop;
  if (loop->describe)
    run->infos = BRAID_NEW_ARRAY(BraidTaskInfo, run->batches.count);
  for (size_t i = 0; i < run->batches.count; i++) {
    const Batch *batch = &run->batches.items[i];
    batch->task->key = braid__next_key(lineage);
    if (!loop->describe)
      continue;
    loop->describe(loop->data, batch->first, &run->infos[i]);
    batch->task->info = &run->infos[i];
  }
}

void braid__loop_release(LoopRun *run) {
  free(run->infos);
  free(run->ranking.tasks);
  free(run->successors);
  free(run->first_successor);
  free(run->batches.items);
}

static void run_as_tasks(BraidScheduler *scheduler, const BraidLoop *loop) {
  BraidGroup *group = braid_group_open(scheduler);
  Worker *self = group->owner;
  LoopRun run = {.loop = loop, .scheduler = scheduler};
  cut(&run, scheduler->grain ? BRAID_MIN(scheduler->grain, BATCH_COST) : BATCH_COST);
  braid__loop_make_tasks(&run, group, scheduler->order, scheduler->seed ? &self->random : NULL);
  if (scheduler->is_observed)
    braid__loop_identify_tasks(&run, &self->lineage);
  if (scheduler->trace)
    record_in_trace(&run, scheduler->trace);
  assert(run.ranking.count > 0); /* edges lead forwards, so the first item is never blocked */
  for (size_t i = 0; i < run.ranking.count; i++)
    braid__submit(self, &run.ranking.tasks[i]);
  braid_group_join(group);
  braid__loop_release(&run);
}

static void run_explored(BraidScheduler *scheduler, const BraidLoop *loop) {
  BraidTrace *trace = scheduler->trace;
  /* It is only for the trace, in which a group with no owner would count as shared. */
  BraidGroup group = {.owner = scheduler->workers,
                      .id = trace ? braid__trace_new_ids(trace, 1) : 0};
  LoopRun run = {.loop = loop, .scheduler = scheduler};
  cut(&run, 0);
  braid__loop_make_tasks(&run, &group, BRAID_ORDER_SOURCE, NULL);
  braid__loop_identify_tasks(&run, braid__explored_lineage());
  BraidTraceMark start = {0};
  if (trace) {
    record_in_trace(&run, trace);
    start = braid__trace_begin_join(trace, &group);
  }
  braid__explore_loop(&run);
  if (trace)
    braid__trace_end_join(trace, start, &group);
  braid__loop_release(&run);
}

void braid__loop_check_edges(const BraidLoop *loop) {
  for (size_t i = 0; i < loop->num_edges; i++)
    if (loop->edges[i].before >= loop->edges[i].after || loop->edges[i].after >= loop->count)
      braid__fatal("an edge of a loop must lead from an item to a later one");
}

void braid_loop_run(BraidScheduler *scheduler, const BraidLoop *loop) {
  braid__loop_check_edges(loop);
  if (loop->count > 1 && !braid_scheduler_is_sequential(scheduler)) {
    (braid__explored_task ? run_explored : run_as_tasks)(scheduler, loop);
    return;
  }
  void *outer_local = braid__task_local;
  braid__task_local = NULL;
  for (size_t i = 0; i < loop->count; i++)
    loop->body(loop->data, i);
  braid__task_local = outer_local;
}
