/* Reading the command line: plugins first, then LLVM's parser, then the checks between flags. */
#include "flags/options.h"

#include "bridge/passes.h"
#include "exit/streams.h"
#include "facts/declared.h"
#include "facts/fast_paths.h"
#include "flags/shared_build.h"
#include "flags/table.h"
#include "harness/uniquer.h"
#include "plan/text.h"
#include "support/plugin.h"

#include <fcntl.h>
#include <llvm/Config/llvm-config.h>
#include <sys/stat.h>
#include <unistd.h>

/* What LLVM's parser hands back with a value. */
typedef struct Binding {
  const Flag *flag;
  Options *options;
} Binding;

typedef BRAID_ARRAY(Binding) Bindings;

static void apply(const Binding *binding, const char *value) {
  char *kept = braid__list_add(&binding->options->strings, value);
  braid__exit_on(braid__flag_apply(binding->flag, binding->flag->name, kept, binding->options));
}

static void apply_unless_early(const char *value, const void *data) {
  const Binding *binding = data;
  if (!binding->flag->is_early)
    apply(binding, value);
}

static const Flag *early_flag(MlirStringRef name) {
  for (const Flag *flag = braid__opt_command_line()->flags; flag->name; flag++)
    if (flag->is_early && braid__ref_is(name, flag->name))
      return flag;
  return NULL;
}

static _Noreturn void exit_after_printing(void) {
  exit(braid__finish_standard_streams(true) ? EXIT_SUCCESS : EXIT_FAILURE);
}

/* MLIR loads such a plugin itself, as soon as LLVM's parser meets the flag. */
static bool names_mlir_plugin(MlirStringRef flag) {
  return braid__ref_is(flag, "load-pass-plugin") || braid__ref_is(flag, "load-dialect-plugin");
}

static void print_fast_path(const char *name, const char *why_off) {
  printf("  %-10s %s%s\n", name, why_off ? "off, since " : "on", why_off ? why_off : "");
}

static void print_version(void) {
  printf("%s: Braid %s, with LLVM and MLIR %s\nFast paths:\n", braid__program_name(), BRAID_VERSION,
         LLVM_VERSION_STRING);
  print_fast_path("uniquer", braid__why_uniquer_is_off());
  for (FastPath path = 0; path < NUM_FAST_PATHS; path++)
    print_fast_path(braid__fast_path_name(path), braid__why_off(path));
}

/* Acts on what cannot wait for LLVM's parser: plugins are loaded first, so that their passes have
 * flags too. Only LLVM's own flags are registered yet. */
static void preview(const char *const *words, Options *options) {
  for (; *words; words++) {
    MlirStringRef name = braid__flag_name(*words);
    if (!name.data)
      continue;
    const Flag *early = early_flag(name);
    bool has_value = name.data[name.length] == '=', needs_value = false;
    if (braid__ref_is(name, "help") || braid__ref_is(name, "h")) {
      braid__flags_print_help(braid__opt_command_line());
      exit_after_printing();
    } else if (braid__ref_is(name, "version")) {
      print_version();
      exit_after_printing();
    } else if (early && (has_value || words[1])) {
      apply(&(Binding){early, options}, has_value ? name.data + name.length + 1 : *++words);
    } else if (names_mlir_plugin(name) && (has_value || words[1])) {
      const char *path = has_value ? name.data + name.length + 1 : *++words;
      braid__exit_on(braid__problem_in(braid__plugin_check(path), "cannot load plugin '%s'", path));
    } else if (braid__flag_exists(name, &needs_value)) {
      braid__text_printf(&options->llvm_flags, "%s\n", name.data);
      if (needs_value && !has_value && words[1])
        braid__text_printf(&options->llvm_flags, "%s\n", *++words);
    }
  }
}

/* The result must last until the parse has ended. */
static Bindings give_flags_to_llvm(Options *options) {
  Bindings bindings = {0};
  for (const Flag *flag = braid__opt_command_line()->flags; flag->name; flag++)
    BRAID_PUSH(bindings, (Binding){flag, options});
  BRAID_EACH (binding, bindings) {
    const Flag *flag = binding->flag;
    /* Any flag that begins with "o" would otherwise be taken for -o and a file. */
    bool is_prefix = !flag->name[1] && flag->name[0] != 'o';
    braid__flag_add(flag->name, flag->syntax, is_prefix, flag->help ? flag->help : "See the manual",
                    apply_unless_early, binding);
  }
  return bindings;
}

static void add_word(const char *word, void *words) { braid__list_add(words, word); }

static void parse(int argc, char **argv, MlirDialectRegistry registry, Options *options) {
  StringList words = {0}, tidied = {0};
  add_word(argv[0], &words);
  braid__use_shared_build_for_pipes(argv);
  braid__visit_arguments(argc, argv, add_word, &words, &options->response_files);
  braid__use_shared_build_for_flags(argv, braid__list_view(&words));
  preview(braid__list_view(&words) + 1, options);
  if (!braid__tidy_arguments(braid__list_view(&words), &tidied))
    braid__exit_on(braid__problem(BRAID_PIPELINE_TOO_DEEP));
  Bindings bindings = give_flags_to_llvm(options);
  braid__add_native_flags(registry);
  options->native = braid__parse_command_line((int)tidied.count, braid__list_view(&tidied));
  free(bindings.items);
  braid__list_free(&words);
  /* A flag of a plugin may have kept a view of its word. */
  options->words = tidied;
}

/* Only now are the passes of --load-pass-plugin known. */
static const char *const *checked(const StringList *names, const char *flag) {
  BRAID_EACH (name, *names)
    if (!braid__mlir_pass_is_registered(braid__ref(*name)))
      braid__exit_on(braid__problem("--%s names '%s', which is not a pass", flag, *name));
  return braid__list_view(names);
}

/* Refuses the flags that only Braid's pass manager would act on. */
static Problem check_baseline(const Options *options) {
  const BraidDumpOptions *dump = &options->dump;
  const struct {
    bool is_given;
    const char *name;
  } flags[] = {
      {options->settings.harness.replay, "--replay"},
      {options->settings.harness.order_from, "--order-from"},
      {options->settings.harness.kernel_cache, "--kernel-cache"},
      {options->settings.harness.calibrates, "--calibrate"},
      {options->settings.scheduler.pin != BRAID_PIN_NONE,
       "--pin"}, /* new threads would share one core */
      {options->settings.checks_determinism, "--check-determinism"},
      {options->settings.split_passes.count, "--split-passes"},
      {options->settings.serial_passes.count, "--serial-passes"},
      {options->settings.parent_writers.count, "--parent-writing-passes"},
      {options->settings.declarations, "a declaration"},
      {options->timing, "--mlir-timing"},
      {options->statistics, "--mlir-pass-statistics"},
      {options->reproducer, "--mlir-pass-pipeline-crash-reproducer"},
      {dump->before_all || dump->after_all || dump->only_on_failure || options->dump_before.count ||
           options->dump_after.count,
       "--mlir-print-ir-*"},
  };
  for (size_t i = 0; i < BRAID_COUNT(flags); i++)
    if (flags[i].is_given)
      return braid__problem("%s needs Braid's pass manager; leave out --pass-manager=mlir",
                            flags[i].name);
  return NULL;
}

static bool is_terminal(const char *path) {
  if (strcmp(path, "-") == 0)
    return isatty(STDOUT_FILENO);
  struct stat info;
  int fd = stat(path, &info) == 0 && S_ISCHR(info.st_mode)
               ? open(path, O_WRONLY | O_NOCTTY | O_NONBLOCK)
               : -1;
  bool result = fd >= 0 && isatty(fd);
  if (fd >= 0)
    close(fd);
  return result;
}

static Problem check_object(const Options *options) {
  const BraidObjectOptions *object = &options->object;
  if (!options->emits_object)
    return object->level || object->triple || object->cpu || object->features ||
                   object->relocation || object->code_model || object->parts
               ? braid__problem("-O, --mtriple, --mcpu, --mattr, --relocation-model, "
                                "--code-model and --object-parts need --emit-object")
               : NULL;
  if (options->native.emit_bytecode)
    return braid__problem("--emit-object and --emit-bytecode contradict each other");
  if (options->native.input_marker.length > 0 && options->native.expectations == EXPECT_NOTHING)
    return braid__problem("--emit-object makes one object, so it cannot take --split-input-file");
  if (is_terminal(options->output))
    return braid__problem("an object is not written to a terminal; name a file with -o");
  return NULL;
}

void braid__read_options(int argc, char **argv, MlirDialectRegistry registry, Options *options) {
  *options = (Options){.input = "-", .output = "-"};
  parse(argc, argv, registry, options);
  braid__exit_on(braid__settings_finish(&options->settings));
  braid__exit_on(check_object(options));
  if (options->uses_mlirs_manager)
    braid__exit_on(check_baseline(options));
  options->settings.harness.kernel_cache_salt = braid__text_string(&options->llvm_flags);
  braid__declare(options->settings.declarations);
  checked(&options->settings.split_passes, "split-passes");
  checked(&options->settings.serial_passes, "serial-passes");
  checked(&options->settings.parent_writers, "parent-writing-passes");
  options->dump.before = checked(&options->dump_before, "mlir-print-ir-before");
  options->dump.after = checked(&options->dump_after, "mlir-print-ir-after");
  if (options->native.has_bytecode_version && !options->native.emit_bytecode)
    braid__exit_on(braid__problem("--emit-bytecode-version needs --emit-bytecode"));
}

void braid__free_options(Options *options) {
  StringList *lists[] = {&options->dump_before, &options->dump_after, &options->words,
                         &options->strings, &options->response_files};
  for (size_t i = 0; i < BRAID_COUNT(lists); i++)
    braid__list_free(lists[i]);
  braid__settings_free(&options->settings);
  free(options->llvm_flags.data);
}

bool braid__remarks_bypass_diagnostics(const NativeOptions *flags) {
  return flags->has_remarks && (flags->holds_remarks || braid__remarks_file(flags));
}

const char *braid__remarks_file(const NativeOptions *flags) {
  if (flags->remarks_format == REMARKS_AS_DIAGNOSTICS)
    return NULL;
  if (*flags->remarks_file)
    return flags->remarks_file;
  return flags->remarks_format == REMARKS_AS_YAML ? "mlir-remarks.yaml" : "mlir-remarks.bitstream";
}
