/* --check-determinism in a program that is not Braid's. */
#ifndef BRAID_DRIVER_ATTACH_CHECK_H
#define BRAID_DRIVER_ATTACH_CHECK_H

#include "braid/runner.h"

/* Checks the run that is about to begin, and prints the verdict on stderr. Returns whether it
 * holds. The program sees nothing of it. */
bool braid__check_run(BraidRunner *runner, MlirPassManager manager, MlirOperation op,
                      unsigned schedules);

/* Whether this process is a copy that was forked for a check. */
bool braid__is_checking(void);

#endif
