/* MLIR's parallel loops, as loops of the scheduler.
 *
 * The task that starts a loop waits for it, so its items inherit that task's strand. Each has a
 * transcript. In order, those are a serial run's output, except that a serial run would have
 * stopped at the first item to fail. So every item before that one runs, and what the later ones
 * said is dropped. All of it waits for the join, since MLIR's loop has a handler that would hold
 * back a diagnostic and let a dump pass it. */
#include "pool/pool.h"

#include "loop/turns.h"
#include "scope/scope.h"
#include "strand/transcript.h"

#include <semaphore.h>

typedef struct Loop {
  const MlirLoop *view;
  Handover handover;
  Transcript *transcripts;
  Turns turns;

  /* Keeps to the pool's concurrency when guests help the workers. An item waits only for earlier
   * ones, which have a place or can do without, so whoever has a place will give it up. */
  sem_t places;
  atomic_size_t next; /* if the items start in order */

  /* One past the first item that is known to have failed, or SIZE_MAX. Relaxed: a stale value only
   * wastes work, and the join orders the last write before the reads that decide anything. */
  atomic_size_t end;
} Loop;

static void call_item(void *data, size_t index) {
  Loop *loop = data;
  if (!braid__mlir_loop_run_item(loop->view, index))
    braid__lower_to(&loop->end, index + 1);
}

static void run_item(void *data, size_t index) {
  Loop *loop = data;
  if (index < atomic_load_explicit(&loop->end, memory_order_relaxed))
    braid__handover_run(&loop->handover, &loop->transcripts[index], call_item, loop, index);
}

static void take_item(void *data, size_t index) {
  Loop *loop = data;
  while (sem_wait(&loop->places) != 0)
    continue;
  if (loop->turns.start_in_order)
    index = atomic_fetch_add_explicit(&loop->next, 1, memory_order_relaxed);
  braid__turns_take(&loop->turns, index);
  sem_post(&loop->places);
}

static void describe_item(void *data, size_t index, BraidTaskInfo *info) {
  (void)index;
  *info = braid__task_info_of_part("loop", &((const Loop *)data)->handover.parent);
}

static Strand inherit(BraidRunner *runner, LoopExclusionFn exclusion_for_loop,
                      MlirContext context) {
  Strand strand = braid__strand() ? *braid__strand() : (Strand){0};
  if (!mlirContextEqual(strand.context, context))
    braid__strand_leave_run(&strand);
  if (!strand.run)
    strand.runner = runner;
  strand.exclusion = exclusion_for_loop(strand.exclusion, context);
  return strand;
}

static void run_items(Loop *loop, BraidScheduler *scheduler, bool is_bounded) {
  const Strand *parent = &loop->handover.parent;
  size_t count = loop->view->count;
  if (parent->exclusion.loops != LOOPS_PARALLEL) {
    loop->handover.runs_in_order = true;
    for (size_t i = 0; i < count; i++)
      run_item(loop, i);
    return;
  }
  BraidScope wait;
  braid__scope_enter(&wait, parent->runner, (ScopeInfo){.kind = BRAID_SCOPE_WAIT});
  braid__turns_open(&loop->turns, &loop->handover, count, run_item, loop);
  loop->turns.start_in_order = is_bounded;
  braid_loop_run(scheduler, &(BraidLoop){count, take_item, loop, .describe = describe_item});
  braid__turns_close(&loop->turns);
  braid__scope_leave(&wait, false);
}

bool braid__mlir_loop_run(BraidRunner *runner, LoopExclusionFn exclusion_for_loop,
                          const MlirLoop *view, bool is_bounded) {
  Loop loop = {view,
               {inherit(runner, exclusion_for_loop, view->context), .opens_task_scopes = true},
               BRAID_NEW_ARRAY(Transcript, view->count),
               .end = SIZE_MAX};
  sem_init(&loop.places, false, braid_scheduler_workers(runner->scheduler));
  braid__handover_collect(&loop.handover);
  run_items(&loop, runner->scheduler, is_bounded);
  braid__handover_stop_collecting(&loop.handover);
  sem_destroy(&loop.places);

  size_t end = atomic_load_explicit(&loop.end, memory_order_relaxed);
  Transcript all = {0};
  for (size_t i = 0; i < view->count; i++) {
    if (i >= end)
      braid__transcript_discard(&loop.transcripts[i]);
    braid__transcript_append(&all, &loop.transcripts[i]);
  }
  free(loop.transcripts);
  braid__transcript_commit(&all);
  return end == SIZE_MAX;
}
