/* All that the runtime knows of the vendors' interfaces, so that it builds without their headers.
 * The tests run/cuda_header and run/hip_header check every line here against them.
 *
 * Whoever expands a list defines the types in it: Device, Context, Module, Function, Stream, Event,
 * Address (of device memory), Word (what a memset stores) and the enumerations. */
#ifndef BRAID_GPU_RUNTIME_CALLS_H
#define BRAID_GPU_RUNTIME_CALLS_H

#include <stddef.h>
#include <stdint.h>

/* X(field, CUDA's name, its version suffix, HIP's name, parameters). Each returns a status. */
#define BRAID_COMMON_CALLS(X)                                                                   \
  X(init, cuInit, "", hipInit, (unsigned))                                                      \
  X(count_devices, cuDeviceGetCount, "", hipGetDeviceCount, (int *))                            \
  X(load_module, cuModuleLoadData, "", hipModuleLoadData, (Module *, const void *))             \
  X(unload_module, cuModuleUnload, "", hipModuleUnload, (Module))                               \
  X(get_function, cuModuleGetFunction, "", hipModuleGetFunction,                                \
    (Function *, Module, const char *))                                                         \
  X(launch, cuLaunchKernel, "", hipModuleLaunchKernel,                                          \
    (Function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Stream,    \
     void **, void **))                                                                         \
  X(create_stream, cuStreamCreate, "", hipStreamCreateWithFlags, (Stream *, unsigned))          \
  X(destroy_stream, cuStreamDestroy, "_v2", hipStreamDestroy, (Stream))                         \
  X(await_stream, cuStreamSynchronize, "", hipStreamSynchronize, (Stream))                      \
  X(order_after, cuStreamWaitEvent, "", hipStreamWaitEvent, (Stream, Event, unsigned))          \
  X(create_event, cuEventCreate, "", hipEventCreateWithFlags, (Event *, unsigned))              \
  X(destroy_event, cuEventDestroy, "_v2", hipEventDestroy, (Event))                             \
  X(await_event, cuEventSynchronize, "", hipEventSynchronize, (Event))                          \
  X(record_event, cuEventRecord, "", hipEventRecord, (Event, Stream))                           \
  X(allocate, cuMemAlloc, "_v2", hipMalloc, (Address *, size_t))                                \
  X(allocate_shared, cuMemAllocManaged, "", hipMallocManaged, (Address *, size_t, unsigned))    \
  X(release, cuMemFree, "_v2", hipFree, (Address))                                              \
  X(fill16, cuMemsetD16Async, "", hipMemsetD16Async, (Address, unsigned short, size_t, Stream)) \
  X(fill32, cuMemsetD32Async, "", hipMemsetD32Async, (Address, Word, size_t, Stream))           \
  X(register_host, cuMemHostRegister, "_v2", hipHostRegister, (void *, size_t, unsigned))       \
  X(unregister_host, cuMemHostUnregister, "", hipHostUnregister, (void *))                      \
  X(map_host, cuMemHostGetDevicePointer, "_v2", hipHostGetDevicePointer,                        \
    (Address *, void *, unsigned))

/* X(name, parameters), for what the vendors do differently. */
#define BRAID_CUDA_CALLS(X)                                                          \
  X(cuGetErrorName, (Status, const char **))                                         \
  X(cuDriverGetVersion, (int *))                                                     \
  X(cuDeviceGet, (Device *, int))                                                    \
  X(cuDeviceGetAttribute, (int *, DeviceAttribute, Device))                          \
  X(cuDevicePrimaryCtxRetain, (Context *, Device))                                   \
  X(cuCtxSetCurrent, (Context))                                                      \
  X(cuModuleLoadDataEx, (Module *, const void *, unsigned, JitOption *, void **))    \
  X(cuFuncGetAttribute, (int *, FunctionAttribute, Function))                        \
  X(cuFuncSetAttribute, (Function, FunctionAttribute, int))                          \
  X(cuMemcpyAsync, (Address, Address, size_t, Stream))                               \
  X(cuLaunchKernelEx, (const LaunchConfig *, Function, void **, void **))            \
  X(cuTensorMapEncodeTiled,                                                          \
    (TensorMap *, ElementType, uint32_t, void *, const uint64_t *, const uint64_t *, \
     const uint32_t *, const uint32_t *, Interleave, Swizzle, Promotion, Padding))

#define BRAID_HIP_CALLS(X)                             \
  X(hipSetDevice, (int))                               \
  X(hipGetDeviceProperties, (DeviceProperties *, int)) \
  X(hipMemcpyAsync, (void *, const void *, size_t, CopyKind, Stream))

/* X(our name, value, CUDA's name, HIP's name) */
#define BRAID_COMMON_CONSTANTS(X)                                           \
  X(SUCCESS, 0, CUDA_SUCCESS, hipSuccess)                                   \
  X(ERROR_SHUT_DOWN, 4, CUDA_ERROR_DEINITIALIZED, hipErrorDeinitialized)    \
  X(ERROR_NO_DEVICE, 100, CUDA_ERROR_NO_DEVICE, hipErrorNoDevice)           \
  X(STREAM_NON_BLOCKING, 1, CU_STREAM_NON_BLOCKING, hipStreamNonBlocking)   \
  X(EVENT_UNTIMED, 2, CU_EVENT_DISABLE_TIMING, hipEventDisableTiming)       \
  X(HOST_PORTABLE, 1, CU_MEMHOSTREGISTER_PORTABLE, hipHostRegisterPortable) \
  X(HOST_MAPPED, 2, CU_MEMHOSTREGISTER_DEVICEMAP, hipHostRegisterMapped)    \
  X(ATTACH_GLOBAL, 1, CU_MEM_ATTACH_GLOBAL, hipMemAttachGlobal)

/* X(our name, value, the vendor's name) */
#define BRAID_CUDA_CONSTANTS(X)                                                         \
  X(ERROR_STUB_LIBRARY, 34, CUDA_ERROR_STUB_LIBRARY)                                    \
  X(CAPABILITY_MAJOR, 75, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)                 \
  X(CAPABILITY_MINOR, 76, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)                 \
  X(CAN_REGISTER_READ_ONLY, 113, CU_DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED) \
  X(HOST_READ_ONLY, 8, CU_MEMHOSTREGISTER_READ_ONLY)                                    \
  X(JIT_ERROR_LOG, 5, CU_JIT_ERROR_LOG_BUFFER)                                          \
  X(JIT_ERROR_LOG_SIZE, 6, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)                          \
  X(JIT_OPT_LEVEL, 7, CU_JIT_OPTIMIZATION_LEVEL)                                        \
  X(MAX_DYNAMIC_SHARED, 8, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)             \
  X(CLUSTER_DIMENSION, 4, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)

#define BRAID_HIP_CONSTANTS(X)                        \
  X(ERROR_INVALID_DEVICE, 101, hipErrorInvalidDevice) \
  X(COPY_BY_ADDRESS, 4, hipMemcpyDefault)             \
  X(CHIP_NAME_OFFSET, 396, offsetof(hipDeviceProp_t, gcnArchName))

/* X(value, bytes, CUDA's name), for the elements of a tensor map that fill whole bytes. */
#define BRAID_TENSOR_ELEMENTS(X)                \
  X(0, 1, CU_TENSOR_MAP_DATA_TYPE_UINT8)        \
  X(1, 2, CU_TENSOR_MAP_DATA_TYPE_UINT16)       \
  X(2, 4, CU_TENSOR_MAP_DATA_TYPE_UINT32)       \
  X(3, 4, CU_TENSOR_MAP_DATA_TYPE_INT32)        \
  X(4, 8, CU_TENSOR_MAP_DATA_TYPE_UINT64)       \
  X(5, 8, CU_TENSOR_MAP_DATA_TYPE_INT64)        \
  X(6, 2, CU_TENSOR_MAP_DATA_TYPE_FLOAT16)      \
  X(7, 4, CU_TENSOR_MAP_DATA_TYPE_FLOAT32)      \
  X(8, 8, CU_TENSOR_MAP_DATA_TYPE_FLOAT64)      \
  X(9, 2, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16)     \
  X(10, 4, CU_TENSOR_MAP_DATA_TYPE_FLOAT32_FTZ) \
  X(11, 4, CU_TENSOR_MAP_DATA_TYPE_TFLOAT32)    \
  X(12, 4, CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ)

/* CUtensorMap. */
typedef struct TensorMapBytes {
  _Alignas(128) char bytes[128];
} TensorMapBytes;

/* CUlaunchAttribute, as it is for a cluster's dimensions, and CUlaunchConfig. */
typedef struct ClusterAttribute {
  int id;
  _Alignas(8) unsigned dimensions[3];
  char unused[52];
} ClusterAttribute;

typedef struct ClusterLaunch {
  unsigned grid[3], block[3], shared_bytes;
  void *stream;
  ClusterAttribute *attributes;
  unsigned num_attributes;
} ClusterLaunch;

/* More than hipDeviceProp_t needs. Later versions of HIP changed that structure under a new symbol,
 * and kept the old one under the plain name. */
enum { DEVICE_PROPERTIES_ROOM = 4096 };

#endif
