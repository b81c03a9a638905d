/* Printing a whole module: in parallel where that is exact, and otherwise serially. */
#include "braid/instrument.h"
#include "bridge/serial_io.h"
#include "bridge/silent_verify.h"
#include "facts/fast_paths.h"
#include "print/parallel.h"
#include "text/parallel.h"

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
      braid__why_serial(mlirOperationGetContext(printing->op), printing->options->parallel);
  if (reason)
    return reason;
  if (!mlirBlockIsNull(mlirOperationGetBlock(printing->op)))
    return "it is part of another op";
  if (!braid__printing_is_local(printing->flags))
    return "its text depends on the whole module, with these flags";
  if ((reason = braid__why_off(FAST_PRINTING)))
    return reason;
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
  braid__trace_path(reason);
  if (!reason)
    return;
  braid__trace_advice(reason, printing->op, BRAID_DIALECT_PRINTS_SAFELY);
  MlirContext context = mlirOperationGetContext(printing->op);
  bool is_paused = braid__pause_threads_if_needed(context);
  braid__print_file(printing->op, printing->flags, printing->options->metadata, printing->write,
                    printing->data);
  braid__resume_threads(context, is_paused);
}

void braid_runner_print(BraidRunner *runner, MlirOperation op, MlirStringCallback write, void *data,
                        const BraidPrintOptions *options) {
  BraidPrintOptions given = BRAID_OR_ZERO(options);
  Printing printing = {op, braid__printing_flags_copy(given.flags), &given, write, data};
  braid_runner_phase(runner, "print", "Output", print, &printing);
  mlirOpPrintingFlagsDestroy(printing.flags);
}
