/* Reading and writing a whole module: in parallel where that is exact, and otherwise serially. */
#include "braid/instrument.h"
#include "bridge/context.h"
#include "bridge/silent_verify.h"
#include "bridge/source.h"
#include "bridge/structs.h"
#include "io/input.h"
#include "io/parallel.h"
#include "support/sized.h"

enum {
  /* Below this, starting a worker and locking the context cost more than they save. */
  MIN_INPUT_BYTES = 64 << 10,
  FRAGMENTS_PER_WORKER = 16,
  MAX_FRAGMENTS = 256,
};

size_t braid__fragments_wanted(void) {
  size_t workers = braid_scheduler_width(braid_runner_scheduler(braid_phase_runner()));
  return BRAID_MIN(FRAGMENTS_PER_WORKER * workers, MAX_FRAGMENTS);
}

static const char *why_not_in_parallel(MlirContext context, BraidParallelIo mode) {
  if (mode == BRAID_PARALLEL_IO_NEVER)
    return "it is turned off";
  if (!braid__context_is_multithreaded(context))
    return "multithreading is off";
  if (braid__context_has_tangled_struct(context))
    return BRAID_TANGLED_STRUCT;
  bool is_sequential = braid_scheduler_is_sequential(braid_runner_scheduler(braid_phase_runner()));
  return is_sequential && mode != BRAID_PARALLEL_IO_ALWAYS ? "there is one worker" : NULL;
}

/* Keeps MLIR's verifier on this thread if it must be. Returns whether threads were turned off. */
static bool pause_threads_if_tangled(MlirContext context) {
  bool pauses =
      braid__context_has_tangled_struct(context) && braid__context_is_multithreaded(context);
  if (pauses)
    mlirContextEnableMultithreading(context, false);
  return pauses;
}

static void resume_threads(MlirContext context, bool were_paused) {
  if (were_paused)
    mlirContextEnableMultithreading(context, true);
}

static BraidTraceArg text_fact(const char *key, const char *text) {
  return (BraidTraceArg){.key = key, .text = text, .length = strlen(text)};
}

static void note_path(const char *why_serial) {
  braid_phase_annotate(text_fact("path", why_serial ? "serial" : "parallel"));
  if (why_serial)
    braid_phase_annotate(text_fact("reason", why_serial));
}

/* A module is verified afterwards, in parallel. Anything else is left to the parser, which has a
 * module around it at that point and so can check its symbol uses. */
static MlirOperation parse_serially(MlirContext context, MlirStringRef text,
                                    const BraidParseOptions *options) {
  if (!braid__check_input(context, options->name, options->preceding, text))
    return (MlirOperation){NULL};
  bool verifies = options->needs_one_op && !options->skips_verifier;
  return braid__check_parsed(braid__parse_file(context, text, options, verifies), text);
}

static MlirOperation verified(MlirOperation module) {
  if (mlirOperationIsNull(module))
    return module;
  MlirContext context = mlirOperationGetContext(module);
  bool is_paused = pause_threads_if_tangled(context), is_valid = mlirOperationVerify(module);
  resume_threads(context, is_paused);
  if (is_valid)
    return module;
  mlirOperationDestroy(module);
  return (MlirOperation){NULL};
}

static MlirStringRef text_of(MlirStringRef source, const BraidParseOptions *options) {
  return options->preceding > 0 ? source : braid__without_byte_order_mark(source);
}

MlirOperation braid__module_read(MlirContext context, MlirStringRef source,
                                 const BraidParseOptions *options) {
  return verified(parse_serially(context, text_of(source, options), options));
}

MlirOperation braid_module_parse(MlirContext context, MlirStringRef source, MlirStringRef name) {
  return braid__module_read(context, source, &(BraidParseOptions){.name = name});
}

typedef struct Input {
  MlirContext context;
  MlirStringRef text;
  const BraidParseOptions *options;
  MlirOperation op;
} Input;

static const char *why_not_parsed_in_parallel(const Input *input) {
  if (input->options->needs_one_op)
    return "there may be no module";
  const char *reason = why_not_in_parallel(input->context, input->options->parallel);
  if (reason)
    return reason;
  if (braid__is_bytecode(input->text))
    return "the input is bytecode";
  bool is_small = input->text.length < MIN_INPUT_BYTES;
  return is_small && input->options->parallel != BRAID_PARALLEL_IO_ALWAYS ? "the input is small"
                                                                          : NULL;
}

static void parse(void *data) {
  Input *input = data;
  const BraidParseOptions *options = input->options;
  Parsed parsed = {0};
  const char *reason = why_not_parsed_in_parallel(input);
  if (!reason)
    reason = braid__parse_in_parallel(input->context, input->text, options, &parsed);
  note_path(reason);
  input->op = parsed.module;
  if (parsed.spoiled_context && options->metadata)
    braid__metadata_clear(options->metadata);
  if (parsed.spoiled_context && options->renew_context)
    input->context = options->renew_context(options->data);
  if (!reason || mlirContextIsNull(input->context))
    return;
  bool was_multithreaded = braid__context_is_multithreaded(input->context);
  mlirContextEnableMultithreading(input->context, false); /* so that it takes no locks */
  input->op = parse_serially(input->context, input->text, options);
  mlirContextEnableMultithreading(input->context, was_multithreaded);
}

static void verify(void *data) {
  Input *input = data;
  input->op = verified(input->op);
}

MlirOperation braid_runner_parse_sized(BraidRunner *runner, MlirContext context,
                                       MlirStringRef source, const BraidParseOptions *options,
                                       size_t size) {
  BraidParseOptions whole = BRAID_READ_SIZED(BraidParseOptions, options, size);
  Input input = {context, text_of(source, &whole), .options = &whole};
  braid_runner_phase(runner, "parse", "Parser", parse, &input);
  if (!mlirOperationIsNull(input.op) && !whole.skips_verifier && !whole.needs_one_op)
    braid_runner_phase(runner, "verify", "Verifier", verify, &input);
  return input.op;
}

typedef struct Printing {
  MlirOperation op;
  MlirOpPrintingFlags flags;
  const BraidPrintOptions *options;
  MlirStringCallback write;
  void *data;
} Printing;

/* The printer verifies, to fall back on the generic form, unless it is told that there is no need.
 * Verifying in its place costs the same, and lets valid IR be printed in parallel. */
static const char *print_in_parallel(const Printing *printing) {
  const char *reason =
      why_not_in_parallel(mlirOperationGetContext(printing->op), printing->options->parallel);
  if (reason)
    return reason;
  if (!mlirBlockIsNull(mlirOperationGetBlock(printing->op)))
    return "it is part of another op";
  if (!braid__printing_is_local(printing->flags))
    return "its text depends on the whole module, with these flags";
  if (braid__printing_verifies(printing->flags) && !braid__verify_silently(printing->op))
    return "the IR is invalid";
  mlirOpPrintingFlagsAssumeVerified(printing->flags);
  return braid__print_in_parallel(printing->op, printing->flags, printing->options, printing->write,
                                  printing->data);
}

static void print(void *data) {
  const Printing *printing = data;
  if (braid__printing_verifies(printing->flags))
    braid_phase_annotate((BraidTraceArg){.key = "verifies", .number = 1});
  const char *reason = print_in_parallel(printing);
  note_path(reason);
  if (!reason)
    return;
  MlirContext context = mlirOperationGetContext(printing->op);
  bool is_paused = pause_threads_if_tangled(context);
  braid__print_file(printing->op, printing->flags, printing->options->metadata, printing->write,
                    printing->data);
  resume_threads(context, is_paused);
}

void braid_runner_print_sized(BraidRunner *runner, MlirOperation op, MlirStringCallback write,
                              void *data, const BraidPrintOptions *options, size_t size) {
  BraidPrintOptions whole = BRAID_READ_SIZED(BraidPrintOptions, options, size);
  Printing printing = {op, braid__printing_flags_copy(whole.flags), &whole, write, data};
  braid_runner_phase(runner, "print", "Output", print, &printing);
  mlirOpPrintingFlagsDestroy(printing.flags);
}
