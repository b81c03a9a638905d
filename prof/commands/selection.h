/* Which compile of each trace a command is about. */
#ifndef BRAID_PROF_SELECTION_H
#define BRAID_PROF_SELECTION_H

#include "commands/options.h"

/* Both arrays have an element for each of the options' traces. */
BRAID_MUST_USE Problem select_compiles(const Options *options, const Build *builds,
                                       const Profile **selected);

#endif
