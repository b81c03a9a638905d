/* The flags that say how passes are scheduled and traced, in braid-opt and in an attached program.
 * Reading them needs no MLIR. */
#ifndef BRAID_DRIVER_FLAGS_SCHEDULING_H
#define BRAID_DRIVER_FLAGS_SCHEDULING_H

#include "harness/settings.h"
#include "support/flags.h"

/* Returns a table, for free(), of these flags and then `others`. Its settings must begin with a
 * Settings. */
Flag *braid__scheduling_flags_and(const Flag *others);

/* For when all flags have been read. */
BRAID_MUST_USE Problem braid__settings_finish(Settings *settings);

void braid__settings_free(Settings *settings);

#endif
