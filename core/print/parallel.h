/* Printing a module in parallel, where that gives just what the serial printer does. */
#ifndef BRAID_PRINT_PARALLEL_H
#define BRAID_PRINT_PARALLEL_H

#include "braid/io.h"

/* Writes all of the text and returns null; or writes nothing, and returns why the module must be
 * printed serially. `flags` must say that the IR is verified. Call it inside a phase, with a
 * context that is attached to the runner. */
const char *braid__print_in_parallel(MlirOperation module, MlirOpPrintingFlags flags,
                                     const BraidPrintOptions *options, MlirStringCallback write,
                                     void *data);

#endif
