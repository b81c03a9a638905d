/* --check-determinism, around a program's own run of a pass manager. */
#ifndef BRAID_DRIVER_HARNESS_CHECK_H
#define BRAID_DRIVER_HARNESS_CHECK_H

#include "braid/runner.h"

/* Checks the run that is about to begin, and fills in `options->report`, which is for
 * braid_determinism_confirm. If the check holds, it prints what that covered on stderr. */
bool braid__check_manager(BraidRunner *runner, MlirPassManager manager, MlirOperation op,
                          const BraidDeterminismOptions *options);

#endif
