#ifndef BRAID_RUN_FORMAT_H
#define BRAID_RUN_FORMAT_H

/* Returns the format for CUDA kernels when none was asked for. If NVIDIA's tools are installed but
 * cannot serve this chip or the open driver, it says so on standard error. Returns null after
 * reporting a failure. */
const char *format_for_cuda(const char *chip);

#endif
