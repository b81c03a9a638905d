/* What a program asks of the lowering and of the runtime. */
#ifndef BRAID_TOOLS_RUN_NEEDS_H
#define BRAID_TOOLS_RUN_NEEDS_H

#include "request.h"

typedef struct Needs {
  bool has_kernels;
  bool has_nvidia_ops; /* of the nvgpu and nvvm dialects */
} Needs;

/* Refuses a program that needs the sparse calls, unless one of its libraries may have them. */
BRAID_MUST_USE Problem find_needs(const Request *request, MlirOperation module, Needs *needs);

#endif
