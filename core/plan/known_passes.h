/* What Braid has to know about particular passes of MLIR's, since MLIR cannot say. */
#ifndef BRAID_PLAN_KNOWN_PASSES_H
#define BRAID_PLAN_KNOWN_PASSES_H

#include "braid/pass.h"

/* The threading of the pass, and of any pipeline in its options. */
BraidThreading braid__known_threading(MlirPass pass);

/* Whether the pass runs pipelines in a parallel loop that it gives up at the first failure. */
bool braid__known_to_stop_early(MlirStringRef name);

#endif
