/* What Braid has to know about particular passes of MLIR's, since MLIR cannot say. */
#ifndef BRAID_PLAN_KNOWN_PASSES_H
#define BRAID_PLAN_KNOWN_PASSES_H

#include "braid/pass.h"

BraidThreading braid__known_threading(MlirStringRef name);

/* Whether the pass runs pipelines in a parallel loop that it gives up at the first failure. */
bool braid__known_to_stop_early(MlirStringRef name);

#endif
