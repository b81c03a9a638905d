// oneTBB's task_group as a runtime.
#include "braid/scheduler.h"
#include "micro/runtime.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <map>

// The arenas last, and they alone limit the workers. With an arena and a limit for each benchmark,
// oneTBB 2021.8 on a loaded machine sometimes gave the new arena no worker at all.
static void host(unsigned workers, void (*body)(void *, BenchState *), BenchState *state) {
  static const tbb::global_control limit(tbb::global_control::max_allowed_parallelism,
                                         BRAID_MAX_WORKERS);
  static std::map<unsigned, tbb::task_arena> arenas;
  tbb::task_arena &arena = arenas.try_emplace(workers, static_cast<int>(workers)).first->second;
  arena.execute([&] { body(nullptr, state); });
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
