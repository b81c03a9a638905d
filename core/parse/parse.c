/* Parsing a whole module: in parallel where that is exact, and otherwise serially. */
#include "parse/parse.h"

#include "braid/instrument.h"
#include "bridge/context.h"
#include "bridge/file_format.h"
#include "bridge/serial_io.h"
#include "facts/fast_paths.h"
#include "parse/bytecode.h"
#include "parse/input.h"
#include "parse/parallel.h"
#include "text/parallel.h"

/* Below this, starting a worker and locking the context cost more than they save. */
enum { MIN_INPUT_BYTES = 64 << 10 };

typedef struct Input {
  MlirContext context;
  MlirStringRef text;
  BraidParseOptions options;
  char *decoded; /* the text, for free(), if the source had to be converted */
  MlirOperation op;
} Input;

static Input decode(MlirContext context, MlirStringRef source, const BraidParseOptions *options) {
  Input input = {.context = context, .text = source, .options = BRAID_OR_ZERO(options)};
  if (input.options.preceding == 0)
    input.text = braid__decode_text(source, &input.decoded);
  input.options.is_lasting &= !input.decoded;
  return input;
}

/* A module is verified afterwards, in parallel. Anything else is left to the parser, which has a
 * module around it at that point and so can check its symbol uses. */
static MlirOperation parse_serially(const Input *input) {
  const BraidParseOptions *options = &input->options;
  if (!braid__check_input(input->context, input->text, options))
    return (MlirOperation){NULL};
  bool verifies = options->needs_one_op && !options->skips_verifier;
  return braid__parse_file(input->context, input->text, options, verifies);
}

static MlirOperation verified(MlirOperation module) {
  if (mlirOperationIsNull(module))
    return module;
  MlirContext context = mlirOperationGetContext(module);
  bool is_paused = braid__pause_threads_if_needed(context), is_valid = mlirOperationVerify(module);
  braid__resume_threads(context, is_paused);
  if (is_valid)
    return module;
  mlirOperationDestroy(module);
  return (MlirOperation){NULL};
}

MlirOperation braid__module_read(MlirContext context, MlirStringRef source,
                                 const BraidParseOptions *options) {
  Input input = decode(context, source, options);
  input.op = parse_serially(&input);
  free(input.decoded);
  return verified(input.op);
}

MlirOperation braid_module_parse(MlirContext context, MlirStringRef source, MlirStringRef name) {
  return braid__module_read(context, source, &(BraidParseOptions){.name = name});
}

/* MLIR's parser decodes a resource slowly, and into a second copy. */
static bool has_many_weights(MlirStringRef text) {
  enum { MIN_BYTES = 16 << 20, TAIL = 64 };
  return text.length >= MIN_BYTES && memmem(text.data + text.length - TAIL, TAIL, "#-}", 3);
}

static const char *why_not_parsed_in_parallel(const Input *input) {
  if (input->options.needs_one_op)
    return "there may be no module";
  BraidParallelIo mode = input->options.parallel;
  if (mode == BRAID_PARALLEL_IO_WHEN_LARGE && has_many_weights(input->text))
    mode = BRAID_PARALLEL_IO_ALWAYS; /* even with one worker */
  const char *reason = braid__why_serial(input->context, mode);
  if (reason)
    return reason;
  if (braid__is_bytecode(input->text))
    return "the input is bytecode";
  bool is_small = input->text.length < MIN_INPUT_BYTES;
  return is_small && input->options.parallel != BRAID_PARALLEL_IO_ALWAYS
             ? "the input is small"
             : braid__why_off(FAST_PARSING);
}

static void parse(void *data) {
  Input *input = data;
  const BraidParseOptions *options = &input->options;
  Parsed parsed = {0};
  const char *reason = why_not_parsed_in_parallel(input);
  if (!reason)
    reason = braid__parse_in_parallel(input->context, input->text, options, &parsed);
  braid__trace_path(reason);
  input->op = parsed.module;
  if (parsed.changed_context && options->metadata)
    braid__metadata_clear(options->metadata);
  if (parsed.changed_context && options->renew_context)
    input->context = options->renew_context(options->data);
  if (!reason || mlirContextIsNull(input->context))
    return;
  bool was_multithreaded = braid__context_is_multithreaded(input->context);
  mlirContextEnableMultithreading(input->context, false); /* so that it takes no locks */
  input->op = parse_serially(input);
  mlirContextEnableMultithreading(input->context, was_multithreaded);
  braid__trace_advice(reason, input->op, BRAID_DIALECT_PARSES_SAFELY);
}

static void verify(void *data) {
  Input *input = data;
  input->op = verified(input->op);
}

MlirOperation braid_runner_parse(BraidRunner *runner, MlirContext context, MlirStringRef source,
                                 const BraidParseOptions *options) {
  Input input = decode(context, source, options);
  braid_runner_phase(runner, "parse", "Parser", parse, &input);
  free(input.decoded);
  if (!mlirOperationIsNull(input.op) && !input.options.skips_verifier &&
      !input.options.needs_one_op)
    braid_runner_phase(runner, "verify", "Verifier", verify, &input);
  return input.op;
}
