/* --pass-manager=mlir: MLIR's own pass manager and thread pool, to compare Braid's with. */
#ifndef BRAID_DRIVER_PHASES_BASELINE_H
#define BRAID_DRIVER_PHASES_BASELINE_H

#include "braid/runner.h"

/* Runs the passes on as many threads as the runner has workers. A context that is attached to the
 * runner is so again afterwards. */
bool braid__run_baseline(BraidRunner *runner, MlirPassManager manager, MlirOperation op);

#endif
