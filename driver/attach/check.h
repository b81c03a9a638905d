/* --check-determinism in a program that is not Braid's. */
#ifndef BRAID_DRIVER_ATTACH_CHECK_H
#define BRAID_DRIVER_ATTACH_CHECK_H

#include "braid/runner.h"

/* braid_runner_run_manager, with the check before it and after it. The verdict goes to stderr, and
 * the program's handlers see nothing of it. */
bool braid__check_and_run(BraidRunner *runner, MlirPassManager manager, MlirOperation op,
                          unsigned schedules);

/* Whether a check is under way, so that a new process is one of its trials. */
bool braid__is_checking(void);

#endif
