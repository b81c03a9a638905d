/* Running a command on traces that are loaded. */
#ifndef BRAID_PROF_RUN_H
#define BRAID_PROF_RUN_H

#include "commands/options.h"

/* There is a build for each of the options' traces. `warnings` gets a line for each. */
BRAID_MUST_USE Problem run_command(const Options *options, const Build *builds, Text *out,
                                   Text *warnings);

#endif
