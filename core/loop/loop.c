#include "loop/loop.h"

#include "explore/explorer.h"
#include "scope/scope.h"

typedef struct Item {
  void (*body)(void *data, size_t index);
  void *data;
  size_t index;
} Item;

static void call(void *data) {
  const Item *item = data;
  item->body(item->data, item->index);
}

static void call_in_task_scope(void *item) {
  BraidScope scope;
  braid__scope_enter(&scope, braid__strand()->runner, (ScopeInfo){.kind = BRAID_SCOPE_TASK});
  call(item);
  braid__scope_leave(&scope, false);
}

static void run_item(void *data, size_t index) {
  const Loop *loop = data;
  if (braid__sequence_reaches(loop->collector.sequence, index))
    braid__collector_run(&loop->collector, index,
                         loop->opens_task_scopes ? call_in_task_scope : call,
                         &(Item){loop->item, loop->data, index});
}

void braid__loop_take(Loop *loop, size_t index) { braid__turns_take(&loop->turns, index); }

static void run_tasks(Loop *loop, const BraidLoop *tasks) {
  BraidRunner *runner = loop->collector.parent.runner;
  BraidScope wait;
  braid__turns_open(&loop->turns, loop->count, run_item, loop);
  if (loop->flow != FLOW_NONE)
    loop->collector.turns = &loop->turns;
  braid__scope_enter(&wait, runner, (ScopeInfo){.kind = BRAID_SCOPE_WAIT});
  braid_loop_run(runner->scheduler, tasks);
  braid__scope_leave(&wait, false);
  braid__turns_close(&loop->turns);
}

Sequence *braid__loop_run(Loop *loop, const BraidLoop *tasks) {
  loop->collector.runs_in_order = !tasks;
  braid__collector_open(&loop->collector, loop->count, loop->flow);
  if (tasks)
    run_tasks(loop, tasks);
  for (size_t i = 0; !tasks && i < loop->count; i++)
    run_item(loop, i);
  return braid__collector_close(&loop->collector);
}

typedef struct Each {
  Loop loop;
  const BraidLoop *items;
} Each;

static void take_item(void *each, size_t index) { braid__loop_take(&((Each *)each)->loop, index); }

static void describe_item(void *data, size_t index, BraidTaskInfo *info) {
  const Each *each = data;
  if (each->items->describe)
    each->items->describe(each->items->data, index, info);
  else
    *info = braid__task_info_of_part("part", &each->loop.collector.parent);
}

/* Out of line, to keep the loop off the stack while pipelines nest. */
__attribute__((noinline)) static void run_each(const Strand *parent, const BraidLoop *items,
                                               bool opens_task_scopes) {
  Each each = {{{.parent = *parent},
                items->count,
                items->body,
                items->data,
                FLOW_ALL,
                .opens_task_scopes = opens_task_scopes},
               items};
  BraidLoop tasks = *items;
  tasks.body = take_item;
  tasks.describe = describe_item;
  tasks.data = &each;
  braid__sequence_commit(braid__loop_run(&each.loop, &tasks));
}

void braid__loop_each(const Strand *parent, const BraidLoop *items, bool opens_task_scopes,
                      bool in_turn) {
  /* Braid's own errands run no pass, and which there are depends on flags that a replay may add. */
  in_turn |= braid__explored_task && !items->describe;
  if (!in_turn && items->count > 1 && !braid_scheduler_is_sequential(parent->runner->scheduler)) {
    run_each(parent, items, opens_task_scopes);
    return;
  }
  for (size_t i = 0; i < items->count; i++) {
    Strand strand = *parent;
    braid__strand_run(&strand, opens_task_scopes ? call_in_task_scope : call,
                      &(Item){items->body, items->data, i});
  }
}

static BraidText text_of(MlirStringRef ref) { return (BraidText){ref.data, ref.length}; }

BraidTaskInfo braid__task_info(const char *kind, MlirOperation op, MlirStringRef pass) {
  BraidTaskInfo info = {text_of(braid__ref(kind)), .pass = text_of(pass)};
  if (mlirOperationIsNull(op))
    return info;
  info.op = text_of(braid__op_name(op));
  info.symbol = text_of(braid_op_symbol(op));
  info.subject = (uintptr_t)op.ptr & ((UINT64_C(1) << 53) - 1);
  return info;
}

BraidTaskInfo braid__task_info_of_part(const char *kind, const Strand *strand) {
  return braid__task_info(kind, (MlirOperation){NULL},
                          strand->activity ? strand->activity->name : (MlirStringRef){0});
}
