/* Parsing a whole module: in parallel where that is exact, and otherwise serially. */
#include "parse/parse.h"

#include "braid/instrument.h"
#include "bridge/context.h"
#include "bridge/serial_io.h"
#include "parse/input.h"
#include "parse/parallel.h"
#include "text/parallel.h"

/* Below this, starting a worker and locking the context cost more than they save. */
enum { MIN_INPUT_BYTES = 64 << 10 };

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
  bool is_paused = braid__pause_threads_if_needed(context), is_valid = mlirOperationVerify(module);
  braid__resume_threads(context, is_paused);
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
  const char *reason = braid__why_serial(input->context, input->options->parallel);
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
  input->op = parse_serially(input->context, input->text, options);
  mlirContextEnableMultithreading(input->context, was_multithreaded);
}

static void verify(void *data) {
  Input *input = data;
  input->op = verified(input->op);
}

MlirOperation braid_runner_parse(BraidRunner *runner, MlirContext context, MlirStringRef source,
                                 const BraidParseOptions *options) {
  BraidParseOptions given = BRAID_OR_ZERO(options);
  Input input = {context, text_of(source, &given), .options = &given};
  braid_runner_phase(runner, "parse", "Parser", parse, &input);
  if (!mlirOperationIsNull(input.op) && !given.skips_verifier && !given.needs_one_op)
    braid_runner_phase(runner, "verify", "Verifier", verify, &input);
  return input.op;
}
