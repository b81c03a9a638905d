/* MLIR's parallel loops, as loops of the scheduler.
 *
 * The task that starts a loop waits for it, so its items inherit that task's strand. A serial run
 * would stop at the first item to fail, so the loop is cut there. Diagnostics wait for the join,
 * since MLIR's loop has a handler that would hold one back and let a dump pass it. */
#include "pool/pool.h"

#include "explore/explorer.h"
#include "loop/loop.h"

#include <limits.h>
#include <semaphore.h>

typedef struct PoolLoop {
  Loop loop;
  const MlirLoop *view;
  atomic_bool has_failed;

  /* Keeps to the pool's concurrency when guests help the workers. An item waits only for earlier
   * ones, which have a place or can do without, so whoever has a place will give it up. */
  sem_t places;
  atomic_size_t next; /* if the items start in order */
} PoolLoop;

static void run_item(void *data, size_t index) {
  PoolLoop *work = data;
  if (braid__mlir_loop_run_item(work->view, index))
    return;
  atomic_store(&work->has_failed, true);
  braid__loop_cut(&work->loop, index + 1);
}

static void take_item(void *data, size_t index) {
  PoolLoop *work = data;
  while (sem_wait(&work->places) != 0)
    continue;
  if (work->loop.turns.start_in_order)
    index = atomic_fetch_add_explicit(&work->next, 1, memory_order_relaxed);
  braid__loop_take(&work->loop, index);
  sem_post(&work->places);
}

static void describe_item(void *data, size_t index, BraidTaskInfo *info) {
  (void)index;
  *info = braid__task_info_of_part("loop", &((const PoolLoop *)data)->loop.collector.parent);
}

static Strand inherit(BraidRunner *runner, LoopExclusionFn exclusion_for_loop,
                      MlirContext context) {
  Strand strand = braid__strand_inherit();
  if (!mlirContextEqual(strand.context, context))
    braid__strand_leave_run(&strand);
  if (!strand.run)
    strand.runner = runner;
  strand.exclusion = exclusion_for_loop(strand.exclusion, context);
  return strand;
}

bool braid__mlir_loop_run(BraidRunner *runner, LoopExclusionFn exclusion_for_loop,
                          const MlirLoop *view, bool is_bounded) {
  PoolLoop work = {{{inherit(runner, exclusion_for_loop, view->context), .is_parents_own = true},
                    view->count,
                    run_item,
                    &work,
                    FLOW_TEXT,
                    .opens_task_scopes = true,
                    .turns.start_in_order = is_bounded},
                   .view = view};
  BraidLoop tasks = {view->count, take_item, &work, .describe = describe_item};
  bool is_parallel = work.loop.collector.parent.exclusion.loops == LOOPS_PARALLEL;
  /* A pass that has not asked for the pool's size cannot tell that more items are open. */
  bool opens_all = braid__explored_task && !is_bounded;
  sem_init(&work.places, false,
           opens_all ? SEM_VALUE_MAX : braid_scheduler_workers(runner->scheduler));
  braid__sequence_commit(braid__loop_run(&work.loop, is_parallel ? &tasks : NULL));
  sem_destroy(&work.places);
  return !atomic_load(&work.has_failed);
}
