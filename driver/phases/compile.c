#include "phases/compile.h"

#include "bridge/context.h"
#include "bridge/manager.h"
#include "bridge/observers.h"
#include "bridge/passes.h"
#include "bridge/process.h"
#include "bridge/serial_io.h"
#include "check/roundtrip.h"
#include "exec/runner.h"
#include "harness/check.h"
#include "harness/files.h"
#include "output/sequence.h"
#include "phases/baseline.h"
#include "phases/progress.h"
#include "runner/runner.h"
#include "support/trimmer.h"

typedef struct Compilation {
  Driver *driver;
  const NativeOptions *flags;
  BraidMetadata *metadata;

  /* These come and go together. */
  MlirContext context;
  SourceHandler *diagnostics;
  ActionHandlers *actions;

  /* Each is null unless a flag asks for it. As in mlir-opt, each part writes its file anew. */
  BraidOutput *action_log, *remarks, *reproducer;
  bool cannot_open_file;

  MlirOperation op;
  bool is_verified;
  bool succeeded;
} Compilation;

static void write_output(MlirStringRef bytes, void *output) {
  braid__flush_llvm_output(); /* what passes printed comes first if the output is standard output */
  /* A failure is kept, and reported when the output is committed. */
  braid_output_write(output, bytes);
}

static void write_marker(MlirStringRef bytes, void *driver) {
  write_output(bytes, ((Driver *)driver)->output);
}

static bool load_irdl(Driver *driver, MlirContext context) {
  const char *path = driver->options->native.irdl_file;
  Problem problem = driver->irdl ? NULL : braid__open_source(path, EXPECT_NOTHING, &driver->irdl);
  if (!problem)
    return braid__load_irdl(context, driver->irdl);
  braid_emit(mlirLocationUnknownGet(context), MlirDiagnosticError, "%s", problem);
  free(problem);
  return false;
}

static MlirContext make_context(void *data) {
  Driver *driver = data;
  const NativeOptions *flags = &driver->options->native;
  MlirContext context = mlirContextCreateWithRegistry(driver->registry, false);
  if (*flags->irdl_file && !load_irdl(driver, context)) {
    mlirContextDestroy(context);
    return (MlirContext){NULL};
  }
  mlirContextSetAllowUnregisteredDialects(context, flags->allow_unregistered);
  return context;
}

static MlirLogicalResult drop_if_mild(MlirDiagnostic diagnostic, void *data) {
  const NativeOptions *flags = data;
  MlirDiagnosticSeverity severity = mlirDiagnosticGetSeverity(diagnostic);
  return braid__result(severity != MlirDiagnosticNote && severity > flags->least_severity);
}

static void render(MlirDiagnostic diagnostic, Text *text, void *data) {
  const Compilation *compilation = data;
  MlirContext context = mlirLocationGetContext(mlirDiagnosticGetLocation(diagnostic));
  if (mlirContextEqual(context, compilation->context) &&
      mlirLogicalResultIsFailure(drop_if_mild(diagnostic, (void *)compilation->flags)))
    braid__source_handler_render(compilation->diagnostics, diagnostic, braid__collect, text);
}

static MlirContext open_context(Compilation *compilation) {
  const NativeOptions *flags = compilation->flags;
  MlirContext context = compilation->context = make_context(compilation->driver);
  if (mlirContextIsNull(context))
    return context;
  BraidOutput *log = compilation->action_log;
  compilation->actions = braid__actions_begin(context, log ? write_output : NULL, log);
  BraidRunner *runner = compilation->driver->runner;
  compilation->diagnostics = braid__source_handler_open(compilation->driver->source, context,
                                                        braid__print_diagnostic, runner->sink);
  runner->sink->render = render;
  runner->sink->render_data = compilation;
  if (flags->expectations == EXPECT_NOTHING)
    mlirContextAttachDiagnosticHandler(context, drop_if_mild, (void *)flags, NULL);
  else
    braid__context_show_ops_in_diagnostics(context, false);
  braid__progress_yield_to(compilation->driver->progress, context);
  /* Remarks that go to a file, or are held until the end, would come in the order of the schedule.
   */
  if (!braid__remarks_bypass_diagnostics(flags))
    braid_runner_attach(runner, context);
  return context;
}

static void close_context(Compilation *compilation, bool frees) {
  if (mlirContextIsNull(compilation->context))
    return;
  if (frees && !mlirOperationIsNull(compilation->op))
    mlirOperationDestroy(compilation->op);
  compilation->driver->runner->sink->render = NULL;
  braid__source_handler_close(compilation->diagnostics);
  /* This emits the held remarks again, so it waits until the handler has gone. */
  braid__remarks_end(compilation->context);
  braid__actions_end(compilation->actions);
  if (frees)
    mlirContextDestroy(compilation->context);
}

static MlirContext renew_context(void *compilation) {
  close_context(compilation, true);
  return open_context(compilation);
}

static bool parse(Compilation *compilation, MlirStringRef part) {
  const Driver *driver = compilation->driver;
  const NativeOptions *flags = compilation->flags;
  /* A parallel parse may renew the context, and its action handlers would print twice. */
  BraidParallelIo parallel =
      flags->handles_actions ? BRAID_PARALLEL_IO_NEVER : driver->options->parallel_io;
  BraidParseOptions options = {.name = braid__source_name(driver->source),
                               .preceding =
                                   (size_t)(part.data - braid__source_text(driver->source).data),
                               .metadata = compilation->metadata,
                               .parallel = parallel,
                               .skips_verifier = !flags->verify_input,
                               .needs_one_op = !flags->implicit_module,
                               .is_lasting = true,
                               .renew_context = renew_context,
                               .data = compilation};
  bool is_mapped = braid__source_is_mapped(driver->source);
  Trimmer *trimmer = is_mapped ? braid__trimmer_start(part.data, part.length) : NULL;
  compilation->op = braid_runner_parse(driver->runner, compilation->context, part, &options);
  braid__trimmer_stop(trimmer);
  compilation->is_verified = flags->verify_input;
  return !mlirOperationIsNull(compilation->op);
}

static void verify_roundtrip(void *data) {
  Compilation *compilation = data;
  compilation->succeeded = braid__verify_roundtrip(
      compilation->op, compilation->flags->verify_input, make_context, compilation->driver);
}

static void write_bytecode(void *data) {
  Compilation *compilation = data;
  const NativeOptions *flags = compilation->flags;
  compilation->succeeded =
      braid__write_bytecode(compilation->op, compilation->metadata,
                            flags->has_bytecode_version ? &flags->bytecode_version : NULL,
                            flags->elide_resources, write_output, compilation->driver->output);
}

static bool phase(Compilation *compilation, const char *name, const char *title,
                  void (*work)(void *)) {
  braid_runner_phase(compilation->driver->runner, name, title, work, compilation);
  return compilation->succeeded;
}

/* Translation trusts its input, as the printer does not. */
static bool emit_object(const Compilation *compilation) {
  const Driver *driver = compilation->driver;
  return (compilation->is_verified || mlirOperationVerify(compilation->op)) &&
         mlirLogicalResultIsSuccess(braid_runner_emit_object(driver->runner, compilation->op,
                                                             &driver->options->object, write_output,
                                                             driver->output));
}

static bool print(Compilation *compilation) {
  Driver *driver = compilation->driver;
  if (driver->options->emits_object)
    return emit_object(compilation);
  if (compilation->flags->emit_bytecode)
    return phase(compilation, "print", "Output", write_bytecode);
  BraidPrintOptions options = {mlirOpPrintingFlagsCreate(), compilation->metadata,
                               driver->options->parallel_io};
  if (compilation->is_verified)
    mlirOpPrintingFlagsAssumeVerified(options.flags);
  braid_runner_print(driver->runner, compilation->op, write_output, driver->output, &options);
  write_output(braid__ref("\n"), driver->output);
  mlirOpPrintingFlagsDestroy(options.flags);
  braid__remarks_emit_held(compilation->context);
  return true;
}

static BraidOutput *open_file(Compilation *compilation, const char *path, const char *kind) {
  BraidOutput *output = braid_output_open(path, kind);
  compilation->cannot_open_file |= !output;
  return output;
}

/* The pipeline is shown as MLIR's own run would have left it, with its adaptors merged. */
static bool write_reproducer(Compilation *compilation, MlirPassManager manager) {
  MlirOpPassManager passes = mlirPassManagerGetAsOpPassManager(manager);
  if (!braid__manager_merge_adaptors(passes, compilation->context))
    return false;
  compilation->reproducer =
      open_file(compilation, compilation->flags->reproducer_file, "reproducer");
  if (!compilation->reproducer)
    return false;
  Text pipeline = {0};
  mlirPrintPassPipeline(passes, braid__collect, &pipeline);
  braid__print_reproducer(compilation->op, braid__text_ref(&pipeline), false, false, write_output,
                          compilation->reproducer);
  free(pipeline.data);
  return true;
}

static bool begin_remarks(Compilation *compilation) {
  const char *path = braid__remarks_file(compilation->flags);
  if (path && !(compilation->remarks = open_file(compilation, path, "remarks")))
    return false;
  return braid__remarks_begin(compilation->context, path ? write_output : NULL,
                              compilation->remarks);
}

static bool run_manager(Compilation *compilation, MlirPassManager manager) {
  const Driver *driver = compilation->driver;
  if (!driver->options->uses_mlirs_manager)
    return braid__runner_run(driver->runner, manager, compilation->op, &compilation->is_verified);
  compilation->is_verified = false;
  return braid__run_baseline(driver->runner, manager, compilation->op);
}

static bool check_and_run(Compilation *compilation, MlirPassManager manager) {
  Driver *driver = compilation->driver;
  BraidDeterminismReport report = {0};
  BraidDeterminismOptions options = {driver->options->settings.schedules_to_check, make_context,
                                     driver, .report = &report};
  if (driver->options->settings.checks_determinism &&
      !braid__check_manager(driver->runner, manager, compilation->op, &options))
    return false;
  return mlirLogicalResultIsSuccess(braid_determinism_confirm(
      &report, compilation->op, braid__result(run_manager(compilation, manager))));
}

static bool run_passes(Compilation *compilation, MlirPassManager manager) {
  const NativeOptions *flags = compilation->flags;
  mlirPassManagerEnableVerifier(manager, flags->verify_each);
  if (!braid__metadata_apply_reproducer(compilation->metadata, manager))
    return false;
  if (!braid__add_passes_from_flags(manager))
    return false;
  const BraidDriverOptions *hooks = &compilation->driver->hooks;
  if (hooks->on_pass_manager &&
      mlirLogicalResultIsFailure(hooks->on_pass_manager(manager, hooks->data)))
    return false;
  return check_and_run(compilation, manager) &&
         (!*flags->reproducer_file || write_reproducer(compilation, manager));
}

static bool run_phases(Compilation *compilation, MlirStringRef part) {
  const NativeOptions *flags = compilation->flags;
  if (!parse(compilation, part))
    return false;
  if (flags->verify_roundtrip && !phase(compilation, "roundtrip", "Round trip", verify_roundtrip))
    return false;
  if (!begin_remarks(compilation))
    return false;
  MlirPassManager manager = braid__pass_manager_for(compilation->op);
  bool succeeded = run_passes(compilation, manager) && print(compilation);
  mlirPassManagerDestroy(manager);
  return succeeded;
}

/* These files are kept after a failed compilation too. Returns whether all were written. */
static bool commit_files(const Compilation *compilation) {
  bool written = !compilation->cannot_open_file;
  written &= braid_output_finish(compilation->action_log, true);
  written &= braid_output_finish(compilation->remarks, true);
  written &= braid_output_finish(compilation->reproducer, true);
  return written;
}

static bool compile(MlirStringRef part, void *data) {
  Driver *driver = data;
  const NativeOptions *flags = &driver->options->native;
  Compilation compilation = {.driver = driver, .flags = flags};
  if (*flags->action_log &&
      !(compilation.action_log = braid__log_open(flags->action_log, "action log")))
    return false;
  compilation.metadata = braid_metadata_create();
  if (flags->run_reproducer)
    braid__metadata_want_reproducer(compilation.metadata);
  /* When diagnostics are expected, matching them is the only test. */
  bool succeeded = !mlirContextIsNull(open_context(&compilation)) &&
                   (run_phases(&compilation, part) || flags->expectations != EXPECT_NOTHING);
  /* The IR of the only part is left to the operating system, unless leaks are being looked for. */
  close_context(&compilation, BRAID_SANITIZED || flags->input_marker.length > 0);
  braid_metadata_destroy(compilation.metadata);
  return commit_files(&compilation) && succeeded;
}

bool braid__compile_all(Driver *driver) {
  const NativeOptions *flags = &driver->options->native;
  bool succeeded = braid__source_split(driver->source, flags->input_marker, flags->output_marker,
                                       compile, write_marker, driver);
  if (driver->irdl)
    braid__source_close(driver->irdl);
  driver->irdl = NULL;
  return succeeded;
}
