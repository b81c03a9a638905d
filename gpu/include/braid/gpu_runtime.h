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

/* The newest CUDA that the open driver supports, such as 12040 for 12.4; or 0 if it is not CUDA's.
 */
int braid_gpu_runtime_cuda_version(void);

/* Returns what a kernel must be given for `pointer`. That differs only in registered host memory,
 * which a device may see at another address. If `pointer` is a memref's, `offset` is the memref's
 * too, and is otherwise 0. */
void *braid_gpu_runtime_device_pointer(void *pointer, int64_t offset);

/* Told of module loads, launches and waits, on the thread that makes them. */
typedef struct BraidGpuObserver {
  /* The strings last until `end`, which gets the result. `detail` may be empty. */
  void *(*begin)(const char *category, const char *name, const char *detail);
  void (*end)(void *begun);
  void (*before_exit)(void); /* after a failure */
} BraidGpuObserver;

/* Not while another thread makes calls. `observer` is copied, and may be null. */
void braid_gpu_runtime_observe(const BraidGpuObserver *observer);

/* The start of a ranked memref's descriptor, whose layout is MLIR's. */
typedef struct BraidMemRef {
  char *allocated, *aligned;
  int64_t offset;
#ifndef __cplusplus
  int64_t shape[]; /* the sizes, then the strides */
#endif
} BraidMemRef;

/* Says where the calling thread's later streams, events and memory are made. Work runs on the
 * device of its stream. */
void mgpuSetDefaultDevice(int32_t device);

/* A module is loaded on the thread's device at once, and on any other when it is first needed
 * there.
 */
void *mgpuModuleLoad(const void *object, size_t size);
void *mgpuModuleLoadJIT(const char *assembly, int32_t opt_level);
void mgpuModuleUnload(void *module);
void *mgpuModuleGetFunction(void *module, const char *name);

/* A launch of no blocks, or of no threads, does nothing. */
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

/* These take a memref of registered host memory, and return the one that a kernel can use. */
typedef struct BraidMemRef1d {
  void *allocated, *aligned;
  int64_t offset, size, stride;
} BraidMemRef1d;

BraidMemRef1d mgpuMemGetDeviceMemRef1dFloat(float *allocated, float *aligned, int64_t offset,
                                            int64_t size, int64_t stride);
BraidMemRef1d mgpuMemGetDeviceMemRef1dInt32(int32_t *allocated, int32_t *aligned, int64_t offset,
                                            int64_t size, int64_t stride);

/* Tensor maps are for CUDA only. The first has the parameters of cuTensorMapEncodeTiled. */
void mgpuTensorMapEncodeTiled(void *map, uint32_t type, uint32_t rank, void *start,
                              const uint64_t *sizes, const uint64_t *strides, const uint32_t *box,
                              const uint32_t *steps, uint32_t interleave, uint32_t swizzle,
                              uint32_t promotion, uint32_t padding);

/* The second takes `box` in the memref's order. It returns a map in the memory of the thread's
 * device, which lasts until the memref's memory is given to mgpuMemFree or is unregistered. */
void *mgpuTensorMapEncodeTiledMemref(int64_t rank, const BraidMemRef *memref, uint32_t type,
                                     uint32_t interleave, uint32_t swizzle, uint32_t promotion,
                                     uint32_t padding, const int64_t *box);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
