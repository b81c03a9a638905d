/* A line on the terminal that says what a long run is doing. A short run never shows it. */
#ifndef BRAID_DRIVER_PHASES_PROGRESS_H
#define BRAID_DRIVER_PHASES_PROGRESS_H

#include "braid/runner.h"

typedef struct Progress Progress;

/* The line goes to standard error, and it and the result are gone when the runner is destroyed.
 * Returns null if there can be no line. */
Progress *braid__progress_begin(BraidRunner *runner);

/* Clears the line before each of the context's diagnostics. `progress` may be null. */
void braid__progress_yield_to(Progress *progress, MlirContext context);

#endif
