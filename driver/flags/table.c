#include "flags/table.h"

#include "flags/scheduling.h"
#include "flags/shared.h"
#include "harness/uniquer.h"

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

static Problem read_level(const FlagUse *use) {
  unsigned ignored;
  Problem problem = braid__read_into(use, braid__read_choice, &ignored);
  if (!problem)
    *(char *)use->field = *use->value;
  return problem;
}

#define AT(field) offsetof(Options, field)
#define SWITCH(name, field) {name, braid__read_switch, AT(field), .syntax = FLAG_SWITCH}

static const Flag flags[] = {
    {"input", braid__read_text, AT(input), .syntax = FLAG_POSITIONAL},
    BRAID_FLAG_OUTPUT(AT(output), .help = "the output (default: standard output)"),
    {"emit-object", braid__read_switch, AT(emits_object),
     .help = "compile to an object; -O2, --mcpu as in llc", .syntax = FLAG_SWITCH},
    {"O", read_level, AT(object.level), .values = "0|1|2|3|s|z"},
    {"mtriple", braid__read_text, AT(object.triple), .values = "TRIPLE"},
    {"mcpu", braid__read_text, AT(object.cpu), .values = "CPU"},
    {"mattr", braid__read_text, AT(object.features), .values = "+FEATURE,-FEATURE"},
    {"relocation-model", braid__read_choice, AT(object.relocation),
     .values = "pic|static|dynamic-no-pic"},
    {"code-model", braid__read_choice, AT(object.code_model), .values = "small|medium|large"},
    {"object-parts", braid__read_unsigned, AT(object.parts), "N", .least = 1,
     .most = BRAID_MAX_PARTS},
    {"pass-manager", braid__read_either, AT(uses_mlirs_manager), .values = "braid|mlir"},
    {"uniquer", read_uniquer, 0, "braid|locked", .is_early = true},
    {"parallel-io", braid__read_choice, AT(parallel_io), "true|false|always",
     .help = "parse and print large files in parallel"},
    BRAID_FLAG_KERNEL_CACHE(AT(settings.harness.kernel_cache)),
    {"load-braid-plugin", load_plugins, 0, "FILE", "load passes written in C", .is_early = true},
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

const CommandLine *braid__opt_command_line(void) {
  static CommandLine line = {
      .usage = "[options] [input.mlir]\n"
               "Runs MLIR passes as mlir-opt does, on a work-stealing scheduler.\n"
               "  --pass-pipeline=TEXT              such as 'builtin.module(func.func(cse))'\n"
               "  --cse --canonicalize ...          or single passes\n",
      .epilogue =
          "mlir-opt's flags work the same. --help-list lists all, --list-passes the passes.\n",
  };
  if (!line.flags)
    line.flags = braid__scheduling_flags_and(flags);
  return &line;
}
