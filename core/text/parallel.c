#include "text/parallel.h"

#include "braid/instrument.h"
#include "bridge/context.h"
#include "bridge/structs.h"
#include "common.h"

enum { FRAGMENTS_PER_WORKER = 16, MAX_FRAGMENTS = 256 };

size_t braid__fragments_wanted(void) {
  size_t workers = braid_scheduler_width(braid_runner_scheduler(braid_phase_runner()));
  return BRAID_MIN(FRAGMENTS_PER_WORKER * workers, MAX_FRAGMENTS);
}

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
