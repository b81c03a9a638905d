/* Usage: probe cuda|rocm
 * Prints the first device's chip and the driver's CUDA version; or, to standard error, why there is
 * no device. Any status but 0 means that the question could not be answered. */
#include "braid/gpu_runtime.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
  if (argc != 2)
    return EXIT_FAILURE;
  const char *reason =
      braid_gpu_runtime_open(strcmp(argv[1], "cuda") == 0 ? BRAID_GPU_CUDA : BRAID_GPU_ROCM);
  if (reason)
    fprintf(stderr, "%s\n", reason);
  else
    printf("%s %d\n", braid_gpu_runtime_chip(), braid_gpu_runtime_cuda_version());
  return EXIT_SUCCESS;
}
