#include "compile.h"

#include "bridge/context.h"
#include "bridge/passes.h"
#include "bridge/silent_verify.h"
#include "exec/runner.h"
#include "io/input.h"
#include "io/roundtrip.h"
#include "progress.h"

typedef struct Compilation {
  Driver *driver;
  const NativeOptions *flags;
  MlirContext context;
  Chunk *chunk;
  const char *why_parse_serially; /* set if an attempt in an earlier context failed */
  Parsed parsed;
  MlirOperation op;
  bool is_verified;
  bool succeeded;
} Compilation;

static void write_output(MlirStringRef bytes, void *driver) {
  braid__flush_llvm_output(); /* what passes printed comes first if the output is standard output */
  /* A failure is kept, and reported when the output is committed. */
  braid_output_write(((Driver *)driver)->output, bytes);
}

static MlirContext make_context(void *data) {
  const Driver *driver = data;
  const NativeOptions *flags = &driver->options->native;
  MlirContext context = mlirContextCreateWithRegistry(driver->registry, false);
  if (flags->irdl_file.length > 0 && !braid__load_irdl(context)) {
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

/* Remarks that go to a file, or are held until the end, would come in the order of the schedule. */
static void start_threads(const Compilation *compilation) {
  if (!braid__remarks_bypass_diagnostics(compilation->flags))
    braid_runner_attach(compilation->driver->runner, compilation->context);
}

/* A module is verified afterwards, in parallel. Anything else is left to the parser, which has a
 * module around it at that point and so can check its symbol uses. */
static void parse_serially(Compilation *compilation) {
  const NativeOptions *flags = compilation->flags;
  mlirContextEnableMultithreading(compilation->context, false); /* so that it takes no locks */
  compilation->op =
      braid__chunk_read(compilation->chunk, compilation->context,
                        (ParseOptions){.implicit_module = flags->implicit_module,
                                       .verify = flags->verify_input && !flags->implicit_module,
                                       .read_reproducer = flags->run_reproducer});
  start_threads(compilation);
}

static void parse(void *data) {
  Compilation *compilation = data;
  const char *reason = compilation->flags->implicit_module ? compilation->why_parse_serially
                                                           : "there may be no module";
  if (!reason) {
    start_threads(compilation);
    reason =
        braid__parse_in_parallel(compilation->chunk, compilation->context,
                                 compilation->driver->options->parallel_io, &compilation->parsed);
    compilation->op = compilation->parsed.module;
  }
  braid__phase_note_path(reason);
  if (compilation->parsed.spoiled_context)
    compilation->why_parse_serially = reason;
  else if (reason)
    parse_serially(compilation);
  compilation->succeeded = !mlirOperationIsNull(compilation->op);
  compilation->is_verified = compilation->flags->verify_input;
}

static void verify(void *data) {
  Compilation *compilation = data;
  compilation->succeeded = mlirOperationVerify(compilation->op);
}

static void verify_roundtrip(void *data) {
  Compilation *compilation = data;
  compilation->succeeded =
      braid__verify_roundtrip(compilation->op, make_context, compilation->driver);
}

/* The printer verifies, to fall back on the generic form, unless it is told that there is no need.
 * Verifying in its place costs the same, and lets valid IR be printed in parallel. */
static void print_text(const Compilation *compilation) {
  Driver *driver = compilation->driver;
  ParallelIo mode = driver->options->parallel_io;
  MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
  const char *reason = "the IR may be invalid";
  if (compilation->is_verified ||
      (braid__printing_verifies(flags) && braid__verify_silently(compilation->op))) {
    mlirOpPrintingFlagsAssumeVerified(flags);
    reason = braid__print_in_parallel(compilation->chunk, compilation->op, flags, mode,
                                      write_output, driver);
  }
  braid__phase_note_path(reason);
  if (reason)
    braid__chunk_print(compilation->chunk, compilation->op, flags, write_output, driver);
  mlirOpPrintingFlagsDestroy(flags);
}

static void print(void *data) {
  Compilation *compilation = data;
  const NativeOptions *flags = compilation->flags;
  if (!flags->emit_bytecode) {
    print_text(compilation);
    return;
  }
  compilation->succeeded =
      braid__chunk_write_bytecode(compilation->chunk, compilation->op,
                                  flags->has_bytecode_version ? &flags->bytecode_version : NULL,
                                  flags->elide_resources, write_output, compilation->driver);
}

static bool check_determinism(const Compilation *compilation, MlirPassManager manager) {
  BraidRunner *runner = compilation->driver->runner;
  unsigned schedules = compilation->driver->options->schedules_to_check;
  braid_runner_set_verifier(runner, braid__manager_verifies(manager));
  BraidPipeline *pipeline = braid_pipeline_borrow(mlirPassManagerGetAsOpPassManager(manager));
  bool holds = mlirLogicalResultIsSuccess(braid_runner_check_determinism(
      runner, pipeline, compilation->op,
      &(BraidDeterminismOptions){schedules, make_context, compilation->driver}));
  braid_pipeline_destroy(pipeline);
  if (holds)
    fprintf(stderr, "%s: %u perturbed schedule%s gave the result of a serial run\n",
            braid__program_name(), schedules, schedules == 1 ? "" : "s");
  return holds;
}

static bool run_passes(Compilation *compilation, MlirPassManager manager) {
  const NativeOptions *flags = compilation->flags;
  BraidRunner *runner = compilation->driver->runner;
  mlirPassManagerEnableVerifier(manager, flags->verify_each);
  if (flags->run_reproducer && !braid__chunk_apply_reproducer(compilation->chunk, manager))
    return false;
  if (!braid__add_passes_from_flags(manager))
    return false;
  const BraidDriverOptions *hooks = &compilation->driver->hooks;
  if (hooks->on_pass_manager &&
      mlirLogicalResultIsFailure(hooks->on_pass_manager(manager, hooks->data)))
    return false;
  if (compilation->driver->options->schedules_to_check && !check_determinism(compilation, manager))
    return false;
  bool succeeded = braid__runner_run(runner, manager, compilation->op, &compilation->is_verified);
  if (succeeded && flags->reproducer_file.length > 0)
    braid__write_reproducer(manager, compilation->op);
  return succeeded;
}

static bool phase(Compilation *compilation, const char *name, const char *title,
                  void (*work)(void *)) {
  braid_runner_phase(compilation->driver->runner, name, title, work, compilation);
  return compilation->succeeded;
}

static bool run_phases(Compilation *compilation) {
  const NativeOptions *flags = compilation->flags;
  if (!phase(compilation, "parse", "Parser", parse))
    return false;
  if (flags->verify_input && flags->implicit_module &&
      !phase(compilation, "verify", "Verifier", verify))
    return false;
  if (flags->verify_roundtrip && !phase(compilation, "roundtrip", "Round trip", verify_roundtrip))
    return false;
  if (!braid__remarks_begin(compilation->context, braid__remarks_file(flags))) {
    braid__report(braid__problem("cannot open the file for remarks"));
    return false;
  }
  MlirPassManager manager = braid__pass_manager_for(compilation->op);
  bool succeeded = run_passes(compilation, manager) && phase(compilation, "print", "Output", print);
  mlirPassManagerDestroy(manager);
  braid__remarks_end(compilation->context);
  return succeeded;
}

/* The IR of the only part is left to the operating system, unless leaks are being looked for. */
static bool should_free(const Compilation *compilation) {
  return BRAID_SANITIZED || compilation->flags->input_marker.length > 0 ||
         compilation->parsed.spoiled_context;
}

static bool compile_in_new_context(Compilation *compilation, MlirStringRef part) {
  const NativeOptions *flags = compilation->flags;
  MlirContext context = compilation->context = make_context(compilation->driver);
  if (mlirContextIsNull(context))
    return false;
  compilation->chunk = braid__chunk_open(compilation->driver->source, part, context);
  if (flags->expectations == EXPECT_NOTHING)
    mlirContextAttachDiagnosticHandler(context, drop_if_mild, (void *)flags, NULL);
  else
    braid__context_hide_ops_in_diagnostics(context);
  braid__progress_yield_to(compilation->driver->progress, context);
  ActionHandlers *actions = braid__actions_begin(context);

  /* When diagnostics are expected, matching them is the only test. */
  bool succeeded = run_phases(compilation) || flags->expectations != EXPECT_NOTHING;

  braid__actions_end(actions);
  if (should_free(compilation) && !mlirOperationIsNull(compilation->op))
    mlirOperationDestroy(compilation->op);
  braid__chunk_close(compilation->chunk);
  if (should_free(compilation))
    mlirContextDestroy(context);
  return succeeded;
}

static bool compile(MlirStringRef part, void *data) {
  Driver *driver = data;
  Compilation first = {.driver = driver, .flags = &driver->options->native}, second = first;
  bool succeeded = compile_in_new_context(&first, part);
  second.why_parse_serially = first.why_parse_serially;
  return first.parsed.spoiled_context ? compile_in_new_context(&second, part) : succeeded;
}

bool braid__compile_all(Driver *driver) {
  const NativeOptions *flags = &driver->options->native;
  return braid__source_split(driver->source, flags->input_marker, flags->output_marker, compile,
                             write_output, driver);
}
