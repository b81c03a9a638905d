/* The functions that programs built with release 0.1 call, with that release's structures.
 * support/sized.h has the convention. */
#include "braid/gpu.h"
#include "support/sized.h"

void(braid_gpu_register_backend)(const BraidGpuBackend *backend) {
  braid_gpu_register_backend_sized(backend, BRAID_SIZE_THROUGH(BraidGpuBackend, data));
}
