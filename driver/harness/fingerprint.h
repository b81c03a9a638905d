/* What a trace keeps of a run's input and pipeline, so that a replay can tell where its own differ.
 */
#ifndef BRAID_DRIVER_HARNESS_FINGERPRINT_H
#define BRAID_DRIVER_HARNESS_FINGERPRINT_H

#include "braid/trace.h"
#include "replay/script.h"

#include <mlir-c/Support.h>

void braid__fingerprint_note(BraidTrace *trace, MlirStringRef input, const char *pipeline);

/* Returns the first difference from what the script recorded. */
BRAID_MUST_USE Problem braid__fingerprint_check(const Script *script, MlirStringRef input,
                                                const char *pipeline);

#endif
