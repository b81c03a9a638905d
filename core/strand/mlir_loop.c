/* MLIR's parallel loops on Braid's workers.
 *
 * The task that starts a loop waits for it before it does anything else, so the loop's tasks can
 * inherit its strand. Each has a transcript whose entries are marked with their item. Merged by
 * item, they are a serial run's output, except that a serial run would have stopped at the first
 * item to fail; what the later ones said is dropped. */
#include "strand/pool.h"

#include "strand/scope.h"
#include "strand/transcript.h"

typedef struct LoopTask {
  struct Loop *loop;
  struct LoopTask *next;
  PoolTask work;
  ItemLog items;
  Transcript transcript;
} LoopTask;

typedef struct Loop {
  const void *key;
  MlirLoop view;
  Handover handover;
  BraidGroup *group; /* null if the tasks run as they are submitted */
  LoopTask *tasks;
  struct Loop *enclosing;
} Loop;

static BRAID_THREAD_LOCAL Loop *innermost;

static Loop *begin(BraidRunner *runner, LoopExclusionFn exclusion_for_loop, const void *key,
                   const MlirLoop *view) {
  const Strand *starter = braid__strand();
  MlirContext context = braid__mlir_loop_context(view);
  Loop *loop = BRAID_NEW(Loop);
  *loop = (Loop){.key = key, .view = *view, .enclosing = innermost};
  loop->handover =
      (Handover){.parent = starter ? *starter : (Strand){0}, .opens_task_scopes = true};
  Strand *parent = &loop->handover.parent;
  if (!mlirContextEqual(parent->context, context))
    braid__strand_leave_run(parent);
  if (!parent->run)
    parent->runner = runner;
  parent->exclusion = exclusion_for_loop(parent->exclusion, context);
  if (parent->exclusion.loops == LOOPS_PARALLEL)
    loop->group = braid_group_open_shared(runner->scheduler);
  braid__handover_collect(&loop->handover);
  return loop;
}

static void run_task(void *data) {
  LoopTask *task = data;
  braid__handover_run(&task->loop->handover, &task->transcript, braid__pool_task_call, &task->work,
                      0);
}

void braid__mlir_loop_submit(BraidRunner *runner, LoopExclusionFn exclusion_for_loop,
                             const void *key, const MlirLoop *view, PoolTask work) {
  if (!innermost || innermost->key != key)
    innermost = begin(runner, exclusion_for_loop, key, view);
  Loop *loop = innermost;
  LoopTask *task = BRAID_NEW(LoopTask);
  *task = (LoopTask){loop, loop->tasks, work, {&loop->view, SIZE_MAX}, {.items = &task->items}};
  loop->tasks = task;
  if (loop->group)
    braid_group_spawn(loop->group, run_task, task);
  else
    run_task(task);
}

bool braid__mlir_loop_finish(const void *key) {
  Loop *loop = innermost;
  if (!loop || loop->key != key)
    return false;
  if (loop->group) {
    BraidScope wait;
    braid__scope_enter(&wait, loop->handover.parent.runner, (ScopeInfo){.kind = BRAID_SCOPE_WAIT});
    braid_group_join(loop->group);
    braid__scope_leave(&wait, false);
  }
  innermost = loop->enclosing;
  braid__handover_stop_collecting(&loop->handover);

  Transcript all = {0};
  size_t first_failure = SIZE_MAX;
  for (LoopTask *task; (task = loop->tasks); free(task)) {
    loop->tasks = task->next;
    first_failure = BRAID_MIN(first_failure, task->items.failed_item);
    braid__transcript_merge(&all, &task->transcript);
  }
  if (braid__mlir_loop_has_stopped(&loop->view))
    braid__transcript_drop_after(&all, first_failure);
  free(loop);
  braid__transcript_commit(&all);
  return true;
}
