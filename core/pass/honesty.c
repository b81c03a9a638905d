/* The passes that are believed when they say that they changed nothing, or only ran pipelines.
 *
 * The verifier does not run after a pass that says so. If any other pass does, the printer verifies
 * the result, as mlir-opt's always does. So a pass that is missing here costs only time. */
#include "pass/pass.h"

static const char *const mlir_passes[] = {"cse",  "mem2reg",       "print-ir", "print-op-stats",
                                          "sroa", "view-op-graph", NULL};
static const char *const own_passes[] = {"braid-cgscc",       "braid-dynamic", "braid-fail",
                                         "braid-gpu-streams", "braid-spin",    NULL};

bool braid__pass_is_known_honest(const BraidPass *pass) {
  return braid__ref_in(pass->name, pass->def ? own_passes : mlir_passes);
}
