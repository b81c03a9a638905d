#ifndef BRAID_GPU_BACKENDS_BUILTIN_H
#define BRAID_GPU_BACKENDS_BUILTIN_H

#include "serialize/job.h"

extern const BraidGpuBackend braid__nvidia_backend;
extern const BraidGpuBackend braid__amd_backend;

#endif
