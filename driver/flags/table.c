#include "flags/table.h"

#include "flags/shared.h"
#include "harness/uniquer.h"

/* Each costs about one more run of the pipeline. These meet every policy twice. */
enum { DEFAULT_SCHEDULES = 6, MAX_SCHEDULES = 1000000 };

static Problem read_order(const FlagUse *use) {
  bool is_source = false;
  Problem problem = braid__read_into(use, braid__read_either, &is_source);
  if (!problem)
    *(BraidOrder *)use->field = is_source ? BRAID_ORDER_SOURCE : BRAID_ORDER_COST;
  return problem;
}

static Problem read_schedules(const FlagUse *use) {
  if (*use->value)
    return braid__read_unsigned(use);
  *(unsigned *)use->field = DEFAULT_SCHEDULES;
  return NULL;
}

static Problem read_mebibytes(const FlagUse *use) {
  Problem problem = braid__read_uint64(use);
  if (!problem)
    *(uint64_t *)use->field <<= 20;
  return problem;
}

static Problem load_plugin(const char *path) {
  Text reason = {0};
  if (mlirLogicalResultIsSuccess(braid_load_plugin(path, braid__collect, &reason)))
    return NULL;
  return braid__problem_in(braid__text_string(&reason), "cannot load plugin '%s'", path);
}

static Problem load_plugins(const FlagUse *use) {
  StringList paths = {0};
  Problem problem = braid__read_into(use, braid__read_list, &paths);
  for (size_t i = 0; i < paths.count && !problem; i++)
    problem = load_plugin(paths.items[i]);
  braid__list_free(&paths);
  return problem;
}

static Problem read_uniquer(const FlagUse *use) {
  BraidUniquer uniquer;
  Problem problem = braid__read_into(use, braid__read_choice, &uniquer);
  return problem ? problem : braid__select_uniquer(uniquer);
}

#define AT(field) offsetof(Options, field)
#define SWITCH(name, field) {name, braid__read_switch, AT(field), .syntax = FLAG_SWITCH}

static const Flag flags[] = {
    {"input", braid__read_text, AT(input), .syntax = FLAG_POSITIONAL},
    BRAID_FLAG_OUTPUT(AT(output), .help = "the output (default: standard output)"),
    BRAID_FLAG_WORKERS(AT(scheduler.workers), .help = "workers (default: the usable CPUs)"),
    BRAID_FLAG_SCHED(AT(scheduler.policy), .help = "the policy"),
    {"order", read_order, AT(scheduler.order), "cost|source", .help = "which ops start first"},
    {"order-from", braid__read_text, AT(harness.order_from), "TRACE",
     .help = "take costs from an earlier run"},
    {"replay", braid__read_text, AT(harness.replay), "TRACE",
     .help = "repeat the schedule of an earlier run"},
    {"pin", braid__read_choice, AT(scheduler.pin), "none|cores",
     .help = "bind each worker to a core"},
    {"sched-seed", braid__read_uint64, AT(scheduler.seed), "N",
     "perturb the schedule, to shake out races", .most = UINT64_MAX},
    {"check-determinism", read_schedules, AT(schedules_to_check), "N",
     "first compare N schedules with a serial run", FLAG_OPTIONAL, .least = 1,
     .most = MAX_SCHEDULES},
    BRAID_FLAG_JOBSERVER(AT(scheduler.ignores_jobserver)),
    {"pass-manager", braid__read_either, AT(uses_mlirs_manager), .values = "braid|mlir"},
    {"child-map", braid__read_choice, AT(runner.child_map), .values = "lockfree|mutex"},
    {"uniquer", read_uniquer, 0, "braid|locked", .is_early = true},
    {"incremental-verify", braid__read_either, AT(verifies_everything), "true|false", .help = NULL},
    {"parallel-io", braid__read_choice, AT(parallel_io), "true|false|always",
     .help = "parse and print large files in parallel"},
    BRAID_FLAG_TRACE(AT(harness.trace)),
    SWITCH("calibrate", harness.calibrates),
    {"trace-limit", read_mebibytes, AT(harness.max_trace_bytes), "MIB", .least = 1,
     .most = 1 << 20},
    {"auto-split", braid__read_choice, AT(splitting), "true|false|always",
     .help = "run vetted module passes in parallel"},
    {"split-passes", braid__read_list, AT(split_passes), .values = "PASS,..."},
    {"serial-passes", braid__read_list, AT(serial_passes), "PASS,...",
     .help = "these passes must run one op at a time"},
    {"parent-writing-passes", braid__read_list, AT(parent_writers), "PASS,...",
     .help = "these passes write their op's parent"},
    {"provisional-resource-names", braid__read_switch, AT(has_provisional_names),
     .syntax = FLAG_SWITCH},
    BRAID_FLAG_KERNEL_CACHE(AT(harness.kernel_cache)),
    {"load-braid-plugin", load_plugins, 0, "FILE", "load passes written in C", .is_early = true},
    BRAID_FLAG_LOAD_POLICY,
    {"mlir-timing", braid__read_switch, AT(timing), .help = "report where the time went",
     .syntax = FLAG_SWITCH},
    {"mlir-timing-display", braid__read_either, AT(timing_report.as_list), .values = "tree|list"},
    {"mlir-output-format", braid__read_either, AT(timing_report.as_json), .values = "text|json"},
    SWITCH("mlir-pass-statistics", statistics),
    {"mlir-pass-statistics-display", braid__read_either, AT(statistics_report.as_list),
     .values = "pipeline|list"},
    {"mlir-print-ir-before", braid__read_list, AT(dump_before), .values = "PASS"},
    {"mlir-print-ir-after", braid__read_list, AT(dump_after), .values = "PASS"},
    SWITCH("mlir-print-ir-before-all", dump.before_all),
    SWITCH("mlir-print-ir-after-all", dump.after_all),
    SWITCH("mlir-print-ir-after-change", dump.only_on_change),
    SWITCH("mlir-print-ir-after-failure", dump.only_on_failure),
    SWITCH("mlir-print-ir-module-scope", dump.module_scope),
    {"mlir-print-ir-tree-dir", braid__read_text, AT(dump.directory), .values = "DIR"},
    {"mlir-pass-pipeline-crash-reproducer", braid__read_text, AT(reproducer), .values = "FILE"},
    SWITCH("mlir-pass-pipeline-local-reproducer", is_reproducer_local),
    {0},
};

const CommandLine braid__opt_command_line = {
    .usage = "[options] [input.mlir]\n"
             "Runs MLIR passes as mlir-opt does, on a work-stealing scheduler.\n"
             "  --pass-pipeline=TEXT              such as 'builtin.module(func.func(cse))'\n"
             "  --cse --canonicalize ...          or single passes\n",
    .flags = flags,
    .epilogue =
        "mlir-opt's flags work the same. --help-list lists all, --list-passes the passes.\n",
};
