/* What a program asks of the lowering and of the runtime. */
#ifndef BRAID_RUN_SURVEY_H
#define BRAID_RUN_SURVEY_H

#include "request.h"

typedef struct Survey {
  bool has_kernels;
  bool has_nvidia_ops; /* of the nvgpu and nvvm dialects */
} Survey;

/* Refuses a program that needs the sparse calls, unless one of its libraries may have them. */
BRAID_MUST_USE Problem survey_program(const Request *request, MlirOperation module, Survey *survey);

#endif
