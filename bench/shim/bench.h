/* Google Benchmark, for benchmarks written in C. */
#ifndef BRAID_BENCH_SHIM_BENCH_H
#define BRAID_BENCH_SHIM_BENCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One thread's view of one run of a benchmark. */
typedef struct BenchState BenchState;

/* Its name is "test/subject/argument", then "/threads:N" if it has threads. */
typedef struct Benchmark {
  const char *test;    /* the work */
  const char *subject; /* what does the work */
  void (*run)(BenchState *state);
  const void *test_data, *subject_data;
  int64_t argument; /* default none */
  int threads;      /* how many call `run` at once; they make the same number of iterations */
} Benchmark;

/* Copies `benchmark`, but not what it points to. */
void bench_register(const Benchmark *benchmark);

const Benchmark *bench_definition(const BenchState *state);
int bench_thread_index(const BenchState *state);

/* The timed loop: `while (bench_next(state))`. All threads meet at its start and at its end. */
bool bench_next(BenchState *state);

/* Leaves part of an iteration untimed. The pair costs about a microsecond. */
void bench_pause(BenchState *state);
void bench_resume(BenchState *state);

/* Adds a column to the report. The values of several threads are averaged. */
void bench_counter(BenchState *state, const char *name, double value);

/* Adds a remark to the report. */
void bench_label(BenchState *state, const char *text);

/* Unless `holds`, reports `problem` in place of the time and makes the program fail. Not for use
 * inside the timed loop. */
void bench_check(BenchState *state, bool holds, const char *problem);

/* Acts on the --benchmark_* flags and removes them. `print_help` describes the program's own. */
void bench_initialize(int *argc, char **argv, void (*print_help)(void));

/* Runs what the flags select. Returns false if that is nothing, or if a check failed. */
bool bench_run_selected(void);

#ifdef __cplusplus
}
#endif
#endif
