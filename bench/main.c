/* braid-bench: reads the settings, registers every benchmark and runs those selected. */
#include "flags.h"
#include "suite.h"
#include "support/memory.h"

#include <stdio.h>

static const char usage[] =
    "Usage: braid-bench [options]\n"
    "Times Braid beside serial code and rival libraries.\n"
    "\n"
    "  --workers=N         the most workers to try (default: the usable CPUs, or 2)\n"
    "  --sched=NAME        Braid's policy (default: steal)\n"
    "  --load-policy=FILE  load a policy written in C\n"
    "  --input=FILE        add this IR to the pipeline benchmarks, as pipeline_input\n"
    "  --pipeline=TEXT     the pipeline for that file\n"
    "\n";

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

static void print_help(void) { fputs(usage, stdout); }

static void read_settings(char **arguments) {
  const char *policy = "steal", *plugin;
  settings.max_workers = BRAID_MAX(braid_default_workers(), 2);
  for (const char *argument; (argument = *arguments); arguments++) {
    if (read_text(argument, "--load-policy", &plugin)) {
      char *problem = braid_policy_load(plugin);
      if (problem)
        fail("cannot load policy '%s': %s", plugin, problem);
    } else if (!read_number(argument, "--workers", 1, BRAID_MAX_WORKERS, &settings.max_workers) &&
               !read_text(argument, "--sched", &policy) &&
               !read_text(argument, "--input", &settings.input) &&
               !read_text(argument, "--pipeline", &settings.pipeline)) {
      fail("unknown argument '%s'; see --help", argument);
    }
  }
  if (!(settings.policy = braid_policy_find(policy)))
    fail("there is no policy named '%s'", policy);
  if (!settings.input != !settings.pipeline)
    fail("--input and --pipeline go together");
}

int main(int argc, char **argv) {
  bench_initialize(&argc, argv, print_help);
  argv[argc] = NULL;
  read_settings(argv + 1);
  register_fork_join();
  register_latency();
  register_maps();
  register_trace_event();
  register_dynamic_call();
  register_pipelines();
  return bench_run_selected() ? EXIT_SUCCESS : EXIT_FAILURE;
}
