/* Braid's own flags, and those of MLIR's pass manager, whose work Braid does itself. The rest of
 * mlir-opt's flags are registered by MLIR. */
#ifndef BRAID_DRIVER_FLAGS_TABLE_H
#define BRAID_DRIVER_FLAGS_TABLE_H

#include "flags/options.h"

/* Its settings are Options. */
const CommandLine *braid__opt_command_line(void);

#endif
