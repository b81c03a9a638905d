/* The files that braid-opt's command line has it read and write. */
#ifndef BRAID_DRIVER_FLAGS_FILE_USES_H
#define BRAID_DRIVER_FLAGS_FILE_USES_H

#include "flags/options.h"

/* Fails if one of them would destroy another. */
BRAID_MUST_USE Problem braid__check_file_uses(const Options *options);

#endif
