#include "trace/events.h"

#include "runtime/task.h"
#include "trace/recorder.h"

/* Each busy thread samples the counters this often. A sample reads a line of every lane. */
enum { COUNTERS_NS = 1000000 };

#define NUMBER(name, value) {.key = (name), .number = (int64_t)(value)}

static void begin(Lane *lane, char phase, const char *category, const char *name,
                  uint64_t wall_ns) {
  braid__event_begin(lane, phase, category, name, strlen(name), wall_ns);
}

static void span(BraidTrace *trace, BraidTraceMark start, const char *name,
                 const BraidTraceArg *args, size_t num_args) {
  braid_trace_span(trace, start, braid_trace_mark(trace),
                   &(BraidTraceSpan){name, name, strlen(name), args, num_args});
}

void braid__trace_flow(BraidTrace *trace, char phase, uint64_t id, uint64_t wall_ns) {
  Lane *lane = braid__trace_lane(trace);
  begin(lane, phase, "spawn", "spawn", wall_ns);
  if (phase == 'f')
    braid__json_add_word(&lane->buffer, "bp", "e");
  braid__json_add_unsigned(&lane->buffer, "id", id);
  braid__event_end(trace, lane, NULL, 0);
  int64_t ready = atomic_load_explicit(&lane->ready_tasks, memory_order_relaxed);
  atomic_store_explicit(&lane->ready_tasks, ready + (phase == 'f' ? -1 : 1), memory_order_relaxed);
}

void braid__trace_anchor(BraidTrace *trace, uint64_t wall_ns) {
  Lane *lane = braid__trace_lane(trace);
  begin(lane, 'i', "anchor", "spawn", wall_ns);
  braid__event_end(trace, lane, NULL, 0);
}

void braid__trace_spawn(BraidTrace *trace, BraidTask *task) {
  /* A ranked task may be traded for, and run, before its own turn to be pushed. */
  if (task->ranking && task != task->ranking->tasks)
    return;
  if (!task->owned_by_loop)
    task->id = braid__trace_new_ids(trace, 1);
  braid__trace_anchor(trace, braid_trace_mark(trace).wall_ns);
  uint64_t wall_ns = braid_trace_mark(trace).wall_ns;
  for (size_t i = 0; i < (task->ranking ? task->ranking->count : 1); i++) {
    task[i].spawner = (int16_t)braid__trace_lane(trace)->tid;
    braid__trace_flow(trace, 's', task[i].id, wall_ns);
  }
}

void braid__trace_edge(BraidTrace *trace, uint64_t before, uint64_t after, uint64_t wall_ns) {
  Lane *lane = braid__trace_lane(trace);
  BraidTraceArg args[] = {NUMBER("before", before), NUMBER("after", after)};
  begin(lane, 'i', "edge", "edge", wall_ns);
  braid__event_end(trace, lane, args, BRAID_COUNT(args));
}

BraidTraceMark braid__trace_begin_task(BraidTrace *trace, const BraidTask *task) {
  BraidTraceMark start = braid_trace_mark(trace);
  SpanNames names = {
      "task",
      "task",
      strlen("task"),
      {NUMBER("id", task->id), NUMBER("group", task->group->id), NUMBER("key", task->key)},
      3};
  braid__trace_begin_span(trace, start, &names);
  braid__trace_flow(trace, 'f', task->id, braid_trace_mark(trace).wall_ns);
  return start;
}

static BraidTraceArg *add_text(BraidTraceArg *next, const char *key, BraidText text) {
  if (text.length > 0)
    *next++ = (BraidTraceArg){key, text.data, .length = text.length};
  return next;
}

BraidTraceArg *braid__trace_identify_task(BraidTraceArg *next, uint64_t key,
                                          const BraidTaskInfo *info) {
  *next++ = (BraidTraceArg)NUMBER("key", key);
  next = add_text(next, "kind", info->kind);
  next = add_text(next, "first_op", info->op);
  next = add_text(next, "first_symbol", info->symbol);
  next = add_text(next, "first_pass", info->pass);
  if (info->subject)
    *next++ = (BraidTraceArg)NUMBER("subject", info->subject);
  return next;
}

void braid__trace_end_task(BraidTrace *trace, BraidTraceMark start, const BraidTask *task) {
  BraidTraceArg args[4 + TASK_IDENTITY_ARGS] = {NUMBER("id", task->id),
                                                NUMBER("group", task->group->id)};
  BraidTraceArg *next = &args[2];
  if (task->owned_by_loop)
    *next++ = (BraidTraceArg)NUMBER("cost", task->cost);
  if (task->spawner != (int16_t)braid__trace_lane(trace)->tid)
    *next++ = (BraidTraceArg)NUMBER("stolen_from", task->spawner);
  next = braid__trace_identify_task(next, task->key, braid_task_info(task));
  braid__trace_end_span(trace);
  span(trace, start, "task", args, (size_t)(next - args));
}

static SpanNames names_of_join(const BraidGroup *group) {
  return (SpanNames){"join",
                     "join",
                     strlen("join"),
                     {NUMBER("group", group->id), NUMBER("shared", 1)},
                     group->owner ? 1 : 2};
}

BraidTraceMark braid__trace_begin_join(BraidTrace *trace, const BraidGroup *group) {
  BraidTraceMark start = braid_trace_mark(trace);
  SpanNames names = names_of_join(group);
  braid__trace_begin_span(trace, start, &names);
  return start;
}

void braid__trace_end_join(BraidTrace *trace, BraidTraceMark start, const BraidGroup *group) {
  SpanNames names = names_of_join(group);
  braid__trace_end_span(trace);
  span(trace, start, names.name, names.args, names.num_args);
}

void braid__trace_sleep(BraidTrace *trace, BraidTraceMark start) {
  span(trace, start, "sleep", NULL, 0);
}

void braid__trace_count(BraidTrace *trace, WorkerCount count) {
  _Atomic(uint64_t) *own = &braid__trace_lane(trace)->counts[count];
  atomic_store_explicit(own, atomic_load_explicit(own, memory_order_relaxed) + 1,
                        memory_order_relaxed);
}

void braid__trace_queue_depth(BraidTrace *trace, uint64_t depth) {
  _Atomic(uint64_t) *deepest = &braid__trace_lane(trace)->counts[COUNT_MAX_QUEUE_DEPTH];
  if (depth > atomic_load_explicit(deepest, memory_order_relaxed))
    atomic_store_explicit(deepest, depth, memory_order_relaxed);
}

static void counter(BraidTrace *trace, Lane *lane, uint64_t wall_ns, const char *name,
                    int64_t value) {
  /* The terms are read at slightly different moments, so their sum can dip below zero. */
  BraidTraceArg arg = NUMBER("value", BRAID_MAX(value, 0));
  begin(lane, 'C', "counter", name, wall_ns);
  braid__event_end(trace, lane, &arg, 1);
}

void braid__trace_counters(BraidTrace *trace, uint64_t wall_ns) {
  Lane *own = braid__trace_lane(trace);
  own->next_counters_ns = wall_ns + COUNTERS_NS;
  bool has_heap = own->allocated && own->deallocated;
  if (has_heap)
    atomic_store_explicit(&own->heap_bytes, (int64_t)(*own->allocated - *own->deallocated),
                          memory_order_relaxed);
  int64_t ready = 0, heap = 0;
  for (Lane *lane = atomic_load(&trace->lanes); lane; lane = lane->next) {
    ready += atomic_load_explicit(&lane->ready_tasks, memory_order_relaxed);
    heap += atomic_load_explicit(&lane->heap_bytes, memory_order_relaxed);
  }
  counter(trace, own, wall_ns, "ready tasks", ready);
  if (has_heap)
    counter(trace, own, wall_ns, "allocated bytes", heap);
}
