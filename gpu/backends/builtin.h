#ifndef BRAID_GPU_BACKENDS_BUILTIN_H
#define BRAID_GPU_BACKENDS_BUILTIN_H

#include "serialize/job.h"

extern const BraidGpuBackend braid__nvidia_backend;
extern const BraidGpuBackend braid__amd_backend;

/* What a job with no `toolkit` option would find. */
typedef struct NvidiaToolkit {
  bool has_tools;  /* ptxas and fatbinary */
  char *libdevice; /* for free(); may be null */
} NvidiaToolkit;

NvidiaToolkit braid__nvidia_toolkit(void);

#endif
