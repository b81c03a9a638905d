/* Braid and the serial baseline as runtimes, and running a test on each runtime. */
#include "micro/runtime.h"

#include "suite.h"
#include "support/memory.h"

static void host_serially(unsigned workers, void (*body)(void *, BenchState *), BenchState *state) {
  (void)workers;
  body(NULL, state);
}

static void call_in_turn(void *handle, const Tasks *tasks) {
  (void)handle;
  for (size_t i = 0; i < tasks->count; i++)
    tasks->fn(item_at(tasks, i));
  if (tasks->before_join)
    tasks->before_join(tasks->items);
}

static uint64_t serial_fib(void *handle, unsigned n) {
  return n < 2 ? n : serial_fib(handle, n - 1) + serial_fib(handle, n - 2);
}

const Runtime serial_runtime = {"serial", host_serially, call_in_turn, serial_fib};

typedef struct Entry {
  BraidScheduler *scheduler;
  void (*body)(void *handle, BenchState *state);
  BenchState *state;
} Entry;

static void enter(void *data) {
  const Entry *entry = data;
  entry->body(entry->scheduler, entry->state);
}

static void host_scheduler(unsigned workers, void (*body)(void *, BenchState *),
                           BenchState *state) {
  Entry entry = {create_scheduler(workers), body, state};
  braid_scheduler_enter(entry.scheduler, enter, &entry);
  braid_scheduler_destroy(entry.scheduler);
}

static void call_item(void *data, size_t index) {
  const Tasks *tasks = data;
  tasks->fn(item_at(tasks, index));
}

static void spawn_and_join(void *scheduler, const Tasks *tasks) {
  if (tasks->is_loop) {
    braid_loop_run(scheduler, &(BraidLoop){tasks->count, call_item, .data = (void *)tasks});
    return;
  }
  BraidGroup *group = braid_group_open(scheduler);
  for (size_t i = 0; i < tasks->count; i++)
    braid_group_spawn(group, tasks->fn, item_at(tasks, i));
  if (tasks->before_join)
    tasks->before_join(tasks->items);
  braid_group_join(group);
}

typedef struct FibCall {
  BraidScheduler *scheduler;
  unsigned n;
  uint64_t result;
} FibCall;

static uint64_t parallel_fib(void *scheduler, unsigned n);

static void fib_task(void *data) {
  FibCall *call = data;
  call->result = parallel_fib(call->scheduler, call->n);
}

static uint64_t parallel_fib(void *scheduler, unsigned n) {
  if (n < 2)
    return n;
  FibCall left = {.scheduler = scheduler, .n = n - 1};
  BraidGroup *group = braid_group_open(scheduler);
  braid_group_spawn(group, fib_task, &left);
  uint64_t right = parallel_fib(scheduler, n - 2);
  braid_group_join(group);
  return left.result + right;
}

const Runtime braid_runtime = {"braid", host_scheduler, spawn_and_join, parallel_fib};

static const RuntimeTest *test_of(const BenchState *state) {
  return bench_definition(state)->test_data;
}

const Runtime *runtime_of(const BenchState *state) { return bench_definition(state)->subject_data; }

uint64_t parameter_of(const BenchState *state) { return test_of(state)->parameter; }

static void run(BenchState *state) {
  runtime_of(state)->host((unsigned)bench_definition(state)->argument, test_of(state)->body, state);
}

void register_on_runtimes(const RuntimeTest *test) {
  static const Runtime *const parallel[] = {&braid_runtime, &tbb_runtime, &llvm_runtime};
  Benchmark benchmark = {test->name, serial_runtime.name, run,
                         test,       &serial_runtime,     .argument = 1};
  bench_register(&benchmark);
  for (size_t i = 0; i < BRAID_COUNT(parallel); i++) {
    benchmark.subject = parallel[i]->name;
    benchmark.subject_data = parallel[i];
    if (!test->nests_deeply || parallel[i]->fib)
      register_for_workers(benchmark, BRAID_MAX(test->min_workers, 1));
  }
}
