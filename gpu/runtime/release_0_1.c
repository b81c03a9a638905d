/* The functions that programs built with release 0.1 call, with that release's structures.
 * support/sized.h has the convention. */
#include "braid/gpu_runtime.h"
#include "support/sized.h"

void(braid_gpu_runtime_observe)(const BraidGpuObserver *observer) {
  braid_gpu_runtime_observe_sized(observer, BRAID_SIZE_THROUGH(BraidGpuObserver, before_exit));
}
