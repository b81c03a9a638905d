/* Braid's own flags, and those of MLIR's pass manager, whose work Braid does itself. The rest of
 * mlir-opt's flags are registered by MLIR. */
#include "options.h"

#include "braid/policy.h"
#include "bridge/passes.h"

#include <errno.h>
#include <inttypes.h>
#include <llvm/Config/llvm-config.h>

static const char usage[] =
    "Runs MLIR passes as mlir-opt does, on a work-stealing scheduler.\n"
    "\n"
    "  --pass-pipeline=TEXT              such as 'builtin.module(func.func(cse))'\n"
    "  --cse --canonicalize ...          or single passes\n"
    "  -o FILE                           the output (default: standard output)\n";

static const char epilogue[] =
    "mlir-opt's other flags work the same. --list-passes lists the passes and their\n"
    "options, and --help-list every flag.\n";

const char *braid__program_name;
static Options options;

typedef struct Flag {
  const char *name;
  FlagSyntax syntax;
  void (*set)(const struct Flag *flag, const char *value);
  void *field;
  const char *values; /* a placeholder, or the choices with "|" between them */
  const char *help;   /* null keeps the flag off the help screen */
} Flag;

void braid__complain(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fprintf(stderr, "%s: error: ", braid__program_name);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
}

static const char *dashes(const Flag *flag) { return flag->name[1] ? "--" : "-"; }

static _Noreturn void reject(const Flag *flag, const char *value, const char *expected) {
  braid__complain("%s%s cannot be '%s'; it takes %s", dashes(flag), flag->name, value, expected);
  exit(EXIT_FAILURE);
}

static void set_text(const Flag *flag, const char *value) {
  if (!*value)
    reject(flag, value, "a path");
  free(*(char **)flag->field);
  *(char **)flag->field = braid__format("%s", value);
}

static void set_switch(const Flag *flag, const char *value) {
  *(bool *)flag->field = strcmp(value, "true") == 0;
}

static unsigned choice(const Flag *flag, const char *value) {
  unsigned index = 0;
  for (const char *word = flag->values; *word; index++) {
    size_t length = strcspn(word, "|");
    if (braid__ref_is(mlirStringRefCreate(word, length), value))
      return index;
    word += length + (word[length] == '|');
  }
  reject(flag, value, flag->values);
}

/* The field is false for the first of two choices. */
static void set_either(const Flag *flag, const char *value) {
  *(bool *)flag->field = choice(flag, value) == 1;
}

static void set_order(const Flag *flag, const char *value) {
  options.scheduler.order = choice(flag, value) ? BRAID_ORDER_SOURCE : BRAID_ORDER_COST;
}

static void set_pin(const Flag *flag, const char *value) {
  options.scheduler.pin = choice(flag, value) ? BRAID_PIN_CORES : BRAID_PIN_NONE;
}

static void set_child_map(const Flag *flag, const char *value) {
  options.runner.child_map =
      choice(flag, value) ? BRAID_CHILD_MAP_MUTEX : BRAID_CHILD_MAP_LOCK_FREE;
}

static void set_parallel_io(const Flag *flag, const char *value) {
  options.parallel_io = (ParallelIo)choice(flag, value);
}

static void set_policy(const Flag *flag, const char *value) {
  if (!(options.scheduler.policy = braid_policy_find(value)))
    reject(flag, value, flag->values);
}

static uint64_t number(const Flag *flag, const char *value, uint64_t least, uint64_t most) {
  char *end;
  errno = 0;
  uint64_t result = strtoull(value, &end, 10);
  if (*value < '0' || *value > '9' || *end || errno || result < least || result > most)
    reject(flag, value, braid__format("a number from %" PRIu64 " to %" PRIu64, least, most));
  return result;
}

static void set_workers(const Flag *flag, const char *value) {
  options.scheduler.workers = (unsigned)number(flag, value, 1, BRAID_MAX_WORKERS);
}

static void set_seed(const Flag *flag, const char *value) {
  options.scheduler.seed = number(flag, value, 0, UINT64_MAX);
}

static void add_pass_name(const Flag *flag, const char *value) {
  Names *names = flag->field;
  if (names->count > 0)
    names->count--;
  BRAID_PUSH(*names, braid__format("%s", value));
  BRAID_PUSH(*names, NULL);
}

static void refuse(const Flag *flag, const char *value) {
  (void)value;
  braid__complain("--%s is not supported", flag->name);
  exit(EXIT_FAILURE);
}

/* Plugins are loaded before the parse, so that their passes have flags too. */
static void already_done(const Flag *flag, const char *value) { (void)flag, (void)value; }

static struct {
  char *input, *output, *trace, *order_from, *kernel_cache, *dump_directory;
} paths;

static const Flag flags[] = {
    {"input", FLAG_POSITIONAL, set_text, (void *)&paths.input, NULL, NULL},
    {"o", FLAG_VALUE, set_text, (void *)&paths.output, "FILE", NULL},
    {"j", FLAG_PREFIX, set_workers, NULL, "N", "workers (default: the usable CPUs)"},
    {"sched", FLAG_VALUE, set_policy, NULL, "steal|fifo|static|serial", "the policy"},
    {"order", FLAG_VALUE, set_order, NULL, "cost|source", "which ops start first"},
    {"order-from", FLAG_VALUE, set_text, (void *)&paths.order_from, "TRACE",
     "take costs from an earlier run"},
    {"pin", FLAG_VALUE, set_pin, NULL, "none|cores", "bind each worker to a core"},
    {"sched-seed", FLAG_VALUE, set_seed, NULL, "N", "perturb the schedule, to shake out races"},
    {"jobserver", FLAG_VALUE, set_either, &options.scheduler.ignores_jobserver, "true|false",
     "share the slots of make -jN"},
    {"child-map", FLAG_VALUE, set_child_map, NULL, "lockfree|mutex", "for analysis managers"},
    {"parallel-io", FLAG_VALUE, set_parallel_io, NULL, "true|false|always",
     "parse and print large files in parallel"},
    {"trace", FLAG_VALUE, set_text, (void *)&paths.trace, "FILE", "write a trace for Perfetto"},
    {"split-passes", FLAG_LIST, add_pass_name, &options.split_passes, "PASS,...",
     "run these module passes per function"},
    {"kernel-cache", FLAG_VALUE, set_text, (void *)&paths.kernel_cache, "DIR",
     "keep GPU objects for later runs"},
    {"load-braid-plugin", FLAG_LIST, already_done, NULL, "FILE", "load passes written in C"},
    {"load-policy", FLAG_LIST, already_done, NULL, "FILE", "load a policy written in C"},
    {"mlir-timing", FLAG_SWITCH, set_switch, &options.timing, NULL, "report where the time went"},
    {"mlir-timing-display", FLAG_VALUE, set_either, &options.timing_report.as_list, "tree|list",
     NULL},
    {"mlir-output-format", FLAG_VALUE, set_either, &options.timing_report.as_json, "text|json",
     NULL},
    {"mlir-pass-statistics", FLAG_SWITCH, set_switch, &options.statistics, NULL, NULL},
    {"mlir-pass-statistics-display", FLAG_VALUE, set_either, &options.statistics_report.as_list,
     "pipeline|list", NULL},
    {"mlir-print-ir-before", FLAG_LIST, add_pass_name, &options.dump_before, "PASS", NULL},
    {"mlir-print-ir-after", FLAG_LIST, add_pass_name, &options.dump_after, "PASS", NULL},
    {"mlir-print-ir-before-all", FLAG_SWITCH, set_switch, &options.dump.before_all, NULL, NULL},
    {"mlir-print-ir-after-all", FLAG_SWITCH, set_switch, &options.dump.after_all, NULL, NULL},
    {"mlir-print-ir-after-change", FLAG_SWITCH, set_switch, &options.dump.only_on_change, NULL,
     NULL},
    {"mlir-print-ir-after-failure", FLAG_SWITCH, set_switch, &options.dump.only_on_failure, NULL,
     NULL},
    {"mlir-print-ir-module-scope", FLAG_SWITCH, set_switch, &options.dump.module_scope, NULL, NULL},
    {"mlir-print-ir-tree-dir", FLAG_VALUE, set_text, (void *)&paths.dump_directory, "DIR", NULL},
    {"mlir-pass-pipeline-crash-reproducer", FLAG_VALUE, refuse, NULL, "FILE", NULL},
    {"mlir-pass-pipeline-local-reproducer", FLAG_SWITCH, refuse, NULL, NULL, NULL},
};

static void print_help(void) {
  enum { COLUMN = 36 };
  printf("Usage: %s [options] [input.mlir]\n%s", braid__program_name, usage);
  for (const Flag *flag = flags; flag < flags + BRAID_COUNT(flags); flag++) {
    if (!flag->help)
      continue;
    const char *separator = flag->name[1] ? "=" : " ";
    int width = printf("  %s%s%s%s", dashes(flag), flag->name, flag->values ? separator : "",
                       flag->values ? flag->values : "");
    printf("%*s%s\n", COLUMN - width, "", flag->help);
  }
  printf("\n%s", epilogue);
}

static void load_plugins(const char *list) {
  char *copy = braid__format("%s", list);
  for (char *rest = copy; rest;) {
    const char *path = strsep(&rest, ",");
    Text problem = {0};
    if (mlirLogicalResultIsFailure(braid_load_plugin(path, braid__collect, &problem))) {
      braid__complain("cannot load plugin '%s': %s", path, braid__text_string(&problem));
      exit(EXIT_FAILURE);
    }
  }
  free(copy);
}

typedef struct Preview {
  void (*take_value)(struct Preview *preview, const char *value); /* for the next argument */
  Text llvm_flags;
} Preview;

static void take_plugins(Preview *preview, const char *value) {
  (void)preview;
  load_plugins(value);
}

static void take_policy(Preview *preview, const char *path) {
  (void)preview;
  char *problem = braid_policy_load(path);
  if (problem) {
    braid__complain("cannot load policy '%s': %s", path, problem);
    exit(EXIT_FAILURE);
  }
}

static void take_llvm_flag(Preview *preview, const char *value) {
  braid__text_printf(&preview->llvm_flags, "%s\n", value);
}

/* Acts on what cannot wait for LLVM's parser. Only LLVM's own flags are registered yet. */
static void preview_argument(const char *argument, void *data) {
  Preview *preview = data;
  if (preview->take_value) {
    preview->take_value(preview, argument);
    preview->take_value = NULL;
    return;
  }
  if (*argument != '-')
    return;
  const char *start = argument + (argument[1] == '-' ? 2 : 1), *end = start + strcspn(start, "=");
  MlirStringRef name = mlirStringRefCreate(start, (size_t)(end - start));
  bool needs_value = false;
  if (braid__ref_is(name, "help") || braid__ref_is(name, "h")) {
    print_help();
    exit(EXIT_SUCCESS);
  } else if (braid__ref_is(name, "version")) {
    printf("%s: Braid %s, with LLVM and MLIR %s\n", braid__program_name, BRAID_VERSION,
           LLVM_VERSION_STRING);
    exit(EXIT_SUCCESS);
  } else if (braid__ref_is(name, "load-braid-plugin")) {
    if (*end)
      load_plugins(end + 1);
    else
      preview->take_value = take_plugins;
  } else if (braid__ref_is(name, "load-policy")) {
    if (*end)
      take_policy(preview, end + 1);
    else
      preview->take_value = take_policy;
  } else if (braid__flag_exists(name, &needs_value)) {
    take_llvm_flag(preview, start);
    preview->take_value = needs_value && !*end ? take_llvm_flag : NULL;
  }
}

static void dispatch(const char *value, const void *flag) {
  ((const Flag *)flag)->set(flag, value);
}

/* Only now are the passes of --load-pass-plugin known. */
static const char *const *checked(const Names *names, const char *flag) {
  for (const char *const *name = names->items; name && *name; name++)
    if (!braid__mlir_pass_is_registered(braid__ref(*name))) {
      braid__complain("--%s names '%s', which is not a pass", flag, *name);
      exit(EXIT_FAILURE);
    }
  return names->items;
}

const Options *braid__read_options(int argc, char **argv, MlirDialectRegistry registry) {
  Preview previewed = {0};
  braid__visit_arguments(argc, argv, preview_argument, &previewed);
  for (const Flag *flag = flags; flag < flags + BRAID_COUNT(flags); flag++)
    braid__flag_add(flag->name, flag->syntax, flag->help ? flag->help : "As in mlir-opt", dispatch,
                    flag);
  options.native = braid__parse_command_line(argc, argv, registry);

  options.input = paths.input ? paths.input : "-";
  options.output = paths.output ? paths.output : "-";
  options.trace = paths.trace;
  options.order_from = paths.order_from;
  if (options.order_from && options.scheduler.order == BRAID_ORDER_SOURCE) {
    braid__complain("--order-from and --order=source contradict each other");
    exit(EXIT_FAILURE);
  }
  if (options.order_from)
    options.scheduler.order = BRAID_ORDER_COST;
  options.kernel_cache = paths.kernel_cache;
  options.llvm_flags = braid__text_string(&previewed.llvm_flags);
  options.dump.directory = paths.dump_directory;
  options.runner.split_passes = checked(&options.split_passes, "split-passes");
  options.dump.before = checked(&options.dump_before, "mlir-print-ir-before");
  options.dump.after = checked(&options.dump_after, "mlir-print-ir-after");
  if (options.native.has_bytecode_version && !options.native.emit_bytecode) {
    braid__complain("--emit-bytecode-version needs --emit-bytecode");
    exit(EXIT_FAILURE);
  }
  return &options;
}
