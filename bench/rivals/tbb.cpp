// oneTBB's task_group as a runtime.
#include "micro/runtime.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

static void host(unsigned workers, void (*body)(void *, BenchState *), BenchState *state) {
  tbb::global_control limit(tbb::global_control::max_allowed_parallelism, workers);
  tbb::task_arena(static_cast<int>(workers)).execute([&] { body(nullptr, state); });
}

static void forkJoin(void *, const Tasks *tasks) {
  tbb::task_group group;
  for (size_t i = 0; i < tasks->count; i++)
    group.run([fn = tasks->fn, item = item_at(tasks, i)] { fn(item); });
  if (tasks->before_join)
    tasks->before_join(tasks->items);
  group.wait();
}

static uint64_t fib(void *, unsigned n) {
  if (n < 2)
    return n;
  uint64_t left = 0;
  tbb::task_group group;
  group.run([&] { left = fib(nullptr, n - 1); });
  uint64_t right = fib(nullptr, n - 2);
  group.wait();
  return left + right;
}

const Runtime tbb_runtime = {"tbb", host, forkJoin, fib};
