/* The benchmarks of braid-bench, and the settings that they share. */
#ifndef BRAID_BENCH_SUITE_H
#define BRAID_BENCH_SUITE_H

#include "braid/policy.h"
#include "shim/bench.h"

typedef struct Settings {
  unsigned max_workers;
  const BraidPolicy *policy;
  const char *input, *pipeline; /* a file to add to the pipeline benchmarks, or null */
} Settings;

/* Constant once the first benchmark is registered. */
extern Settings settings;

/* Registers `benchmark` with each worker count as its argument: the powers of two from `least`,
 * then the most that the settings allow. */
void register_for_workers(Benchmark benchmark, unsigned least);

BraidScheduler *create_scheduler(unsigned workers);

/* Says how much an iteration does. Every benchmark has this counter and no other, because the
 * library's CSV reporter aborts on one that the first benchmark lacked. */
void report_items(BenchState *state, uint64_t count, const char *label);

void register_fork_join(void);
void register_latency(void);
void register_maps(void);
void register_uniquers(void);
void register_trace_event(void);
void register_dynamic_call(void);
void register_pipelines(void);

#endif
