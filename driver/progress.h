/* A line on the terminal that says what a long run is doing. A short run never shows it. */
#ifndef BRAID_DRIVER_PROGRESS_H
#define BRAID_DRIVER_PROGRESS_H

#include "braid/runner.h"

/* The line goes to standard error, and is gone when the runner is destroyed. */
void braid__progress_begin(BraidRunner *runner);

/* Clears the line before each of the context's diagnostics. Does nothing if there is no line. */
void braid__progress_yield_to(MlirContext context);

#endif
