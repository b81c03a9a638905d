/* Reading the command line: plugins first, then LLVM's parser, then the checks between flags. */
#include "options.h"

#include "braid/policy.h"
#include "bridge/passes.h"
#include "flags.h"
#include "plan/text.h"

#include <llvm/Config/llvm-config.h>

static const char usage[] =
    "Runs MLIR passes as mlir-opt does, on a work-stealing scheduler.\n"
    "  --pass-pipeline=TEXT              such as 'builtin.module(func.func(cse))'\n"
    "  --cse --canonicalize ...          or single passes\n"
    "  -o FILE                           the output (default: standard output)\n";

static const char epilogue[] =
    "mlir-opt's other flags work the same. --list-passes lists the passes and their\n"
    "options, and --help-list every flag.\n";

/* These last for the rest of the process, as LLVM's own options do. */
static Options options = {.input = "-", .output = "-"};
static Names strings;
static Text llvm_flags;

static const char *keep(const char *string) {
  braid__names_add(&strings, braid__format("%s", string));
  return strings.items[strings.count - 1];
}

static void print_help(void) {
  printf("Usage: %s [options] [input.mlir]\n%s", braid__program_name, usage);
  for (const Flag *flag = braid__flags; flag->name; flag++)
    if (flag->help)
      braid__flag_print(flag);
  fputs(epilogue, stdout);
}

static void load_plugins(const char *list) {
  char *copy = braid__format("%s", list);
  for (char *rest = copy; rest;) {
    const char *path = strsep(&rest, ",");
    Text problem = {0};
    if (mlirLogicalResultIsFailure(braid_load_plugin(path, braid__collect, &problem)))
      braid__give_up("cannot load plugin '%s': %s", path, braid__text_string(&problem));
  }
  free(copy);
}

static void load_policy(const char *path) {
  char *problem = braid_policy_load(path);
  if (problem)
    braid__give_up("cannot load policy '%s': %s", path, problem);
}

static void note_llvm_flag(const char *text) { braid__text_printf(&llvm_flags, "%s\n", text); }

/* Acts on what cannot wait for LLVM's parser. Only LLVM's own flags are registered yet. */
static void preview(const char *const *words) {
  for (; *words; words++) {
    MlirStringRef name = braid__flag_name(*words);
    if (!name.data)
      continue;
    void (*take_value)(const char *) = NULL;
    bool has_value = name.data[name.length] == '=', needs_value = false;
    if (braid__ref_is(name, "help") || braid__ref_is(name, "h")) {
      print_help();
      exit(EXIT_SUCCESS);
    } else if (braid__ref_is(name, "version")) {
      printf("%s: Braid %s, with LLVM and MLIR %s\n", braid__program_name, BRAID_VERSION,
             LLVM_VERSION_STRING);
      exit(EXIT_SUCCESS);
    } else if (braid__ref_is(name, "load-braid-plugin")) {
      take_value = load_plugins;
    } else if (braid__ref_is(name, "load-policy")) {
      take_value = load_policy;
    } else if (braid__flag_exists(name, &needs_value)) {
      note_llvm_flag(name.data);
      take_value = needs_value && !has_value ? note_llvm_flag : NULL;
    }
    if (take_value && (has_value || words[1]))
      take_value(has_value ? name.data + name.length + 1 : *++words);
  }
}

static void apply(const char *value, const void *flag) {
  char *problem = braid__flag_apply(flag, &options, keep(value));
  if (problem)
    braid__give_up("%s", problem);
}

static void add_word(const char *word, void *words) { braid__names_add(words, keep(word)); }

static void parse(int argc, char **argv, MlirDialectRegistry registry) {
  static Names words, tidied;
  add_word(argv[0], &words);
  braid__visit_arguments(argc, argv, add_word, &words);
  preview(words.items + 1);
  if (!braid__tidy_arguments(words.items, &tidied))
    braid__give_up(BRAID_PIPELINE_TOO_DEEP);
  for (const Flag *flag = braid__flags; flag->name; flag++)
    braid__flag_add(flag->name, flag->syntax, flag->help ? flag->help : "See the manual", apply,
                    flag);
  options.native = braid__parse_command_line((int)tidied.count, tidied.items, registry);
}

/* Only now are the passes of --load-pass-plugin known. */
static const char *const *checked(const Names *names, const char *flag) {
  for (const char *const *name = names->items; name && *name; name++)
    if (!braid__mlir_pass_is_registered(braid__ref(*name)))
      braid__give_up("--%s names '%s', which is not a pass", flag, *name);
  return names->items;
}

const Options *braid__read_options(int argc, char **argv, MlirDialectRegistry registry) {
  parse(argc, argv, registry);
  if (options.order_from && options.scheduler.order == BRAID_ORDER_SOURCE)
    braid__give_up("--order-from and --order=source contradict each other");
  if (options.order_from)
    options.scheduler.order = BRAID_ORDER_COST;
  options.llvm_flags = braid__text_string(&llvm_flags);
  options.runner.split_passes = checked(&options.split_passes, "split-passes");
  options.dump.before = checked(&options.dump_before, "mlir-print-ir-before");
  options.dump.after = checked(&options.dump_after, "mlir-print-ir-after");
  if (options.native.has_bytecode_version && !options.native.emit_bytecode)
    braid__give_up("--emit-bytecode-version needs --emit-bytecode");
  return &options;
}
