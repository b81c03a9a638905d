/* Checking that parsing and printing in parallel give what they do serially. They do not if a
 * dialect was declared safe and is not. */
#ifndef BRAID_CHECK_IO_H
#define BRAID_CHECK_IO_H

#include "braid/runner.h"

/* Tries both on copies of the IR in `bytecode`, on one schedule. Returns what went wrong, for
 * free(); or null. */
char *braid__check_io(MlirStringRef bytecode, const BraidDeterminismOptions *options,
                      const BraidSchedulerOptions *scheduling);

#endif
