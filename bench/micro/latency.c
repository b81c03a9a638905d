/* How long a task waits before another worker starts it: one that is still looking for work, or one
 * that has gone to sleep. The result is the median in the label, not the time of an iteration. */
#include "micro/runtime.h"
#include "suite.h"
#include "support/os.h"
#include "support/text.h"

#include <inttypes.h>
#include <sched.h>

enum {
  /* Long enough for the workers of every runtime to stop polling. */
  NAP_NS = 2000000,
  /* After this the spawner yields its CPU, which the other worker may be waiting for. */
  SPIN_NS = 200000,
  /* After this it concludes that the policy leaves the task to its spawner. */
  PATIENCE_S = 3,
};

typedef struct Probe {
  uint64_t spawned_ns;
  _Atomic(uint64_t) started_ns;
  bool abandoned;
} Probe;

static void note_start(void *data) {
  Probe *probe = data;
  atomic_store(&probe->started_ns, braid__wall_ns());
}

/* Keeps the spawner from its join, where it would run the task itself. */
static void await_start(void *data) {
  Probe *probe = data;
  while (!atomic_load(&probe->started_ns) && !probe->abandoned) {
    uint64_t waited_ns = braid__wall_ns() - probe->spawned_ns;
    probe->abandoned = waited_ns / 1000000000 >= PATIENCE_S;
    if (waited_ns > SPIN_NS)
      sched_yield();
  }
}

static int compare_samples(const void *left, const void *right) {
  return BRAID_COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static void hand_over(void *handle, BenchState *state) {
  struct timespec nap = {.tv_nsec = (long)parameter_of(state)};
  BRAID_ARRAY(uint64_t) samples = {0};
  Probe probe = {0};
  while (bench_next(state)) {
    if (probe.abandoned)
      continue;
    if (nap.tv_nsec)
      nanosleep(&nap, NULL);
    atomic_store(&probe.started_ns, 0);
    probe.spawned_ns = braid__wall_ns();
    runtime_of(state)->fork_join(
        handle, &(Tasks){note_start, &probe, .count = 1, .before_join = await_start});
    BRAID_PUSH(samples, atomic_load(&probe.started_ns) - probe.spawned_ns);
  }
  bench_check(state, !probe.abandoned, "no other worker took the task");
  BRAID_SORT(samples, compare_samples);
  char *median =
      braid__format("%" PRIu64 " ns", samples.items ? samples.items[samples.count / 2] : 0);
  report_items(state, 1, median);
  free(median);
  free(samples.items);
}

void register_latency(void) {
  static const RuntimeTest steal = {"steal_latency", hand_over, .min_workers = 2};
  static const RuntimeTest wake = {"wake_latency", hand_over, NAP_NS, .min_workers = 2};
  register_on_runtimes(&steal);
  register_on_runtimes(&wake);
}
