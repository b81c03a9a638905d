#include "text/parallel.h"

#include "braid/instrument.h"
#include "bridge/context.h"
#include "bridge/structs.h"
#include "common.h"
#include "facts/dialects.h"

const char *braid__why_serial(MlirContext context, BraidParallelIo mode) {
  if (mode == BRAID_PARALLEL_IO_NEVER)
    return "it is turned off";
  if (!braid__context_is_multithreaded(context))
    return "multithreading is off";
  if (braid__context_has_recursive_mixed_struct(context))
    return BRAID_RECURSIVE_MIXED_STRUCT;
  bool is_sequential = braid_scheduler_is_sequential(braid_runner_scheduler(braid_phase_runner()));
  return is_sequential && mode != BRAID_PARALLEL_IO_ALWAYS ? "there is one worker" : NULL;
}

bool braid__pause_threads_if_needed(MlirContext context) {
  bool pauses = braid__context_has_recursive_mixed_struct(context) &&
                braid__context_is_multithreaded(context);
  if (pauses)
    mlirContextEnableMultithreading(context, false);
  return pauses;
}

void braid__resume_threads(MlirContext context, bool were_paused) {
  if (were_paused)
    mlirContextEnableMultithreading(context, true);
}

static BraidTraceArg text_fact(const char *key, const char *text) {
  return (BraidTraceArg){.key = key, .text = text, .length = strlen(text)};
}

void braid__trace_path(const char *why_serial) {
  braid_phase_annotate(text_fact("path", why_serial ? "serial" : "parallel"));
  if (why_serial)
    braid_phase_annotate(text_fact("reason", why_serial));
}

/* How many parts as large as its largest child the module has. */
static uint64_t count_parts(MlirOperation module) {
  uint64_t total = 0, largest = 1;
  BRAID_EACH_CHILD (child, module) {
    uint64_t ops = braid__op_count(child);
    total += ops;
    largest = BRAID_MAX(largest, ops);
  }
  return (total + largest / 2) / largest;
}

void braid__trace_advice(const char *why_serial, MlirOperation op, unsigned needed) {
  if (!op.ptr || !braid_scheduler_trace(braid_runner_scheduler(braid_phase_runner())))
    return;
  MlirContext context = mlirOperationGetContext(op);
  bool can_help =
      braid__blames_dialect(why_serial) && braid__loaded_dialect_without(context, needed).data;
  uint64_t parts = can_help ? count_parts(op) : 0;
  if (parts < 2) {
    braid_phase_annotate(text_fact("limit", can_help ? "most of it is one op" : why_serial));
    return;
  }
  Text text = {0};
  braid__add_missing_declaration(&text, context, needed);
  MlirStringRef declaration = braid__intern(context, text);
  braid_phase_annotate((BraidTraceArg){"declare", declaration.data, declaration.length, 0});
  braid_phase_annotate((BraidTraceArg){.key = "children", .number = (int64_t)parts});
}
