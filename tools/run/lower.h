#ifndef BRAID_RUN_LOWER_H
#define BRAID_RUN_LOWER_H

#include "options.h"

/* Once, before anything runs. */
void lower_register_passes(void);

/* Lowers the module to the LLVM dialect, with its kernels serialized for the chosen chip.
 * Returns false after reporting why. */
bool lower(BraidRunner *runner, const Options *options, MlirOperation module);

#endif
