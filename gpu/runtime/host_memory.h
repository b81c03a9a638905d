#ifndef BRAID_GPU_RUNTIME_HOST_MEMORY_H
#define BRAID_GPU_RUNTIME_HOST_MEMORY_H

#include <stdint.h>

/* Returns the start of the registered memory that `pointer` is of, or null. The arguments are those
 * of braid_gpu_runtime_device_pointer. Any number of threads may call this at once. */
char *braid__registered_start(const void *pointer, int64_t offset);

#endif
