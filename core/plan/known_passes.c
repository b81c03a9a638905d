#include "plan/known_passes.h"

#include "common.h"

/* These can be nested under a function, yet add declarations or globals to the module around it. */
static const char *const parent_writers[] = {
    "convert-math-to-xevm",
    "convert-nvgpu-to-nvvm",
    "convert-vector-to-llvm",
    NULL,
};

/* These write straight to a stream or a file, which no transcript can put in order. The transform
 * interpreter does that and whatever else its script says. */
static const char *const printers[] = {
    "print-ir", "print-op-stats", "snapshot-op-locations", "transform-interpreter", "view-op-graph",
    NULL,
};

BraidThreading braid__known_threading(MlirStringRef name) {
  if (braid__ref_in(name, printers))
    return BRAID_THREADING_SERIAL;
  return braid__ref_in(name, parent_writers) ? BRAID_THREADING_WRITES_PARENT : BRAID_THREADING_ANY;
}

bool braid__known_to_stop_early(MlirStringRef name) { return braid__ref_is(name, "inline"); }
