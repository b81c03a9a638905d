#include "shim/bench.h"

#include <atomic>
#include <benchmark/benchmark.h>

struct BenchState {
  benchmark::State &native;
  const Benchmark &definition;
};

static std::atomic<bool> anyFailed;

void bench_register(const Benchmark *benchmark) {
  std::string name = std::string(benchmark->test) + "/" + benchmark->subject;
  auto run = [definition = *benchmark](benchmark::State &native) {
    BenchState state{native, definition};
    definition.run(&state);
  };
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns it.
  auto *registered = benchmark::RegisterBenchmark(name.c_str(), run);
  registered->Unit(benchmark::kMicrosecond);
  if (benchmark->argument)
    registered->Arg(benchmark->argument);
  if (benchmark->threads)
    registered->Threads(benchmark->threads);
}

const Benchmark *bench_definition(const BenchState *state) { return &state->definition; }

int bench_thread_index(const BenchState *state) { return state->native.thread_index(); }

bool bench_next(BenchState *state) { return state->native.KeepRunning(); }

void bench_pause(BenchState *state) { state->native.PauseTiming(); }

void bench_resume(BenchState *state) { state->native.ResumeTiming(); }

void bench_counter(BenchState *state, const char *name, double value) {
  state->native.counters[name] = benchmark::Counter(value, benchmark::Counter::kAvgThreads);
}

void bench_label(BenchState *state, const char *text) { state->native.SetLabel(text); }

void bench_check(BenchState *state, bool holds, const char *problem) {
  if (holds)
    return;
  state->native.SkipWithError(problem);
  anyFailed = true;
}

void bench_initialize(int *argc, char **argv, void (*print_help)(void)) {
  static void (*printOwnHelp)() = print_help;
  benchmark::Initialize(argc, argv, [] {
    printOwnHelp();
    benchmark::PrintDefaultHelp();
  });
}

bool bench_run_selected(void) {
  size_t selected = benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return selected > 0 && !anyFailed;
}
