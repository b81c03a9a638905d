/* braid-bench: reads the settings, registers every benchmark and runs those selected. */
#include "braid/uniquer.h"
#include "driver/flags/shared.h"
#include "suite.h"
#include "support/memory.h"

#define AT(field) offsetof(Settings, field)

static const Flag flags[] = {
    BRAID_FLAG_WORKERS(AT(max_workers), .alias = "workers",
                       .help = "the most to try (default: usable CPUs, or 2)"),
    BRAID_FLAG_SCHED(AT(policy), .help = "Braid's policy (default: steal)"),
    BRAID_FLAG_LOAD_POLICY,
    {"input", braid__read_text, AT(input), "FILE",
     .help = "IR to add, as the benchmark pipeline_input"},
    {"pipeline", braid__read_text, AT(pipeline), "TEXT", .help = "the pipeline for that file"},
    {0},
};

static const CommandLine command_line = {
    .usage = "[options]\nTimes Braid beside serial code and rival libraries.\n\n",
    .flags = flags,
    .epilogue = "\n",
};

Settings settings;

void register_for_workers(Benchmark benchmark, unsigned least) {
  for (unsigned workers = least; workers < 2 * settings.max_workers; workers *= 2) {
    benchmark.argument = BRAID_MIN(workers, settings.max_workers);
    if (benchmark.argument >= least)
      bench_register(&benchmark);
  }
}

BraidScheduler *create_scheduler(unsigned workers) {
  return braid_scheduler_create(
      &(BraidSchedulerOptions){.workers = workers, .policy = settings.policy});
}

void report_items(BenchState *state, uint64_t count, const char *label) {
  bench_counter(state, "items", (double)count);
  bench_label(state, label);
}

static void print_help(void) { braid__flags_print_help(&command_line); }

static Problem read_settings(int argc, char **argv) {
  settings.max_workers = BRAID_MAX(braid_default_workers(), 2);
  settings.policy = braid_policy_find("steal");
  Problem problem = braid__flags_parse(&command_line, argc, argv, &settings, NULL);
  if (!problem && !settings.input != !settings.pipeline)
    return braid__problem("--input and --pipeline go together");
  return problem;
}

int main(int argc, char **argv) {
  bench_initialize(&argc, argv, print_help);
  braid__exit_on(read_settings(argc, argv));
  braid_uniquer_select(BRAID_UNIQUER_LOCKED); /* as MLIR's pass manager, the rival, has it */
  register_fork_join();
  register_latency();
  register_maps();
  register_uniquers();
  register_trace_event();
  register_dynamic_call();
  register_pipelines();
  return bench_run_selected() ? EXIT_SUCCESS : EXIT_FAILURE;
}
