/* How Braid's programs end when they are not left to finish. */
#ifndef BRAID_DRIVER_EXIT_SIGNALS_H
#define BRAID_DRIVER_EXIT_SIGNALS_H

#include "braid/runner.h"

/* From now on an interruption, a crash or a failed allocation runs the cleanups, writes the output
 * that is waiting and says what happened, and a closed pipe or a file size limit is a failed write.
 * The calling thread's stack may grow as large as a worker's. */
void braid__handle_signals(void);

/* Whose output to rescue, and whose instruments to tell of a crash; null for nobody's. */
void braid__report_crashes_to(BraidRunner *runner);

#endif
