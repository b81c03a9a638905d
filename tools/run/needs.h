/* What a program asks of the lowering and of the runtime. */
#ifndef BRAID_TOOLS_RUN_NEEDS_H
#define BRAID_TOOLS_RUN_NEEDS_H

#include "options.h"

typedef struct Needs {
  bool has_kernels;
  bool has_nvidia_ops; /* of the nvgpu and nvvm dialects */
} Needs;

/* Refuses a program that needs the sparse calls, unless one of its libraries may have them. */
BRAID_MUST_USE Problem find_needs(const Options *options, MlirOperation module, Needs *needs);

#endif
