/* A fork-join runtime, as the microbenchmarks see it: Braid, a rival, or plain calls. */
#ifndef BRAID_BENCH_MICRO_RUNTIME_H
#define BRAID_BENCH_MICRO_RUNTIME_H

#include "braid/scheduler.h"
#include "shim/bench.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Tasks to spawn into one group: `fn` on each of `count` items that lie `stride` bytes apart. */
typedef struct Tasks {
  BraidTaskFn fn;
  void *items;
  size_t stride, count;
  BraidTaskFn before_join; /* if set, the spawner calls it on `items` */
  bool is_loop;            /* a runtime that has loops may run them as one */
} Tasks;

typedef struct Runtime {
  const char *name;

  /* Sets up `workers` threads, calls `body` with the handle that the other two take, and tears the
   * threads down. */
  void (*host)(unsigned workers, void (*body)(void *handle, BenchState *state), BenchState *state);

  void (*fork_join)(void *handle, const Tasks *tasks);

  /* Spawns one call and makes the other, with no cut-off. Each runtime has its own, so that nothing
   * stands between the recursion and the library. Null if joins cannot nest deeply. */
  uint64_t (*fib)(void *handle, unsigned n);
} Runtime;

extern const Runtime serial_runtime, braid_runtime, tbb_runtime, llvm_runtime;

static inline void *item_at(const Tasks *tasks, size_t index) {
  return (char *)tasks->items + index * tasks->stride;
}

typedef struct RuntimeTest {
  const char *name;
  void (*body)(void *handle, BenchState *state);
  uint64_t parameter;
  unsigned min_workers; /* for all but the serial baseline; default 1 */
  bool nests_deeply;
} RuntimeTest;

/* Registers `test` for every runtime that can run it, and every worker count. */
void register_on_runtimes(const RuntimeTest *test);

const Runtime *runtime_of(const BenchState *state);
uint64_t parameter_of(const BenchState *state);

#ifdef __cplusplus
}
#endif
#endif
