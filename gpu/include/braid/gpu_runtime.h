/* libbraid_gpu_runtime.so: the calls that MLIR's gpu-to-llvm lowering emits, for CUDA and for HIP.
 *
 * It needs only the C library, and opens a vendor's driver on first use: that of the first object
 * to be loaded, or else the first that has a device. BRAID_CUDA_DRIVER and BRAID_HIP_DRIVER name
 * another file for a driver. Any number of threads may make the mgpu calls. One that fails names
 * the driver's call and error on standard error, and ends the process with status 1. */
#ifndef BRAID_GPU_RUNTIME_H
#define BRAID_GPU_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum BraidGpuVendor { BRAID_GPU_ANY, BRAID_GPU_CUDA, BRAID_GPU_ROCM } BraidGpuVendor;

/* Opens the driver now. Returns null, or one line that says why there is no device to use. */
const char *braid_gpu_runtime_open(BraidGpuVendor vendor);

/* Once it is open: which it is, and the first device's chip, such as "sm_90" or "gfx90a". */
BraidGpuVendor braid_gpu_runtime_vendor(void);
const char *braid_gpu_runtime_chip(void);

/* Told of module loads, launches and waits, on the thread that makes them. */
typedef struct BraidGpuObserver {
  /* The strings last until `end`, which gets the result. `detail` may be empty. */
  void *(*begin)(const char *category, const char *name, const char *detail);
  void (*end)(void *begun);
  void (*before_exit)(void); /* after a failure */
} BraidGpuObserver;

/* Not while another thread makes calls. `observer` is copied, and may be null. */
void braid_gpu_runtime_observe(const BraidGpuObserver *observer);
void braid_gpu_runtime_observe_sized(const BraidGpuObserver *observer, size_t size);
#define braid_gpu_runtime_observe(...) \
  braid_gpu_runtime_observe_sized(__VA_ARGS__, sizeof(BraidGpuObserver))

/* The start of a ranked memref's descriptor, whose layout is MLIR's. */
typedef struct BraidMemRef {
  char *allocated, *aligned;
  int64_t offset;
#ifndef __cplusplus
  int64_t shape[]; /* the sizes, then the strides */
#endif
} BraidMemRef;

void mgpuSetDefaultDevice(int32_t device); /* for the calling thread */

void *mgpuModuleLoad(const void *object, size_t size);
void *mgpuModuleLoadJIT(const char *assembly, int32_t opt_level);
void mgpuModuleUnload(void *module);
void *mgpuModuleGetFunction(void *module, const char *name);

void mgpuLaunchKernel(void *function, intptr_t grid_x, intptr_t grid_y, intptr_t grid_z,
                      intptr_t block_x, intptr_t block_y, intptr_t block_z, int32_t shared_bytes,
                      void *stream, void **arguments, void **extra, size_t num_arguments);
void mgpuLaunchClusterKernel(void *function, intptr_t cluster_x, intptr_t cluster_y,
                             intptr_t cluster_z, intptr_t grid_x, intptr_t grid_y, intptr_t grid_z,
                             intptr_t block_x, intptr_t block_y, intptr_t block_z,
                             int32_t shared_bytes, void *stream, void **arguments, void **extra);

void *mgpuStreamCreate(void);
void mgpuStreamDestroy(void *stream);
void mgpuStreamSynchronize(void *stream);
void mgpuStreamWaitEvent(void *stream, void *event);

void *mgpuEventCreate(void);
void mgpuEventDestroy(void *event);
void mgpuEventSynchronize(void *event);
void mgpuEventRecord(void *event, void *stream);

void *mgpuMemAlloc(uint64_t size, void *stream, uint8_t is_host_shared);
void mgpuMemFree(void *memory, void *stream);
void mgpuMemcpy(void *to, const void *from, size_t size, void *stream);
void mgpuMemset16(void *to, uint16_t value, size_t count, void *stream);
void mgpuMemset32(void *to, uint32_t value, size_t count, void *stream);

void mgpuMemHostRegister(void *memory, uint64_t size);
void mgpuMemHostUnregister(void *memory);
void mgpuMemHostRegisterMemRef(int64_t rank, const BraidMemRef *memref, int64_t element_size);
void mgpuMemHostUnregisterMemRef(int64_t rank, const BraidMemRef *memref, int64_t element_size);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
