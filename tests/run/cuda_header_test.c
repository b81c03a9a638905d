#include "header_test.h"

#if __has_include(<cuda.h>)
#include <cuda.h>
#endif

/* Earlier headers have no tensor maps. */
#if CUDA_VERSION >= 12000
typedef CUresult Status;
typedef CUdevice Device;
typedef CUcontext Context;
typedef CUmodule Module;
typedef CUfunction Function;
typedef CUstream Stream;
typedef CUevent Event;
typedef CUdeviceptr Address;
typedef unsigned Word;
typedef CUdevice_attribute DeviceAttribute;
typedef CUfunction_attribute FunctionAttribute;
typedef CUjit_option JitOption;
typedef CUlaunchConfig LaunchConfig;
typedef CUtensorMap TensorMap;
typedef CUtensorMapDataType ElementType;
typedef CUtensorMapInterleave Interleave;
typedef CUtensorMapSwizzle Swizzle;
typedef CUtensorMapL2promotion Promotion;
typedef CUtensorMapFloatOOBfill Padding;

#define OWN_TYPE(name, parameters) HAS_TYPE(name, Status, parameters)
#define COMMON_TYPE(field, cuda, version, hip, parameters) OWN_TYPE(cuda, parameters)
#define COMMON_VALUE(name, value, cuda, hip) HAS_VALUE(name, value, cuda)
BRAID_COMMON_CALLS(COMMON_TYPE)
BRAID_CUDA_CALLS(OWN_TYPE)
BRAID_COMMON_CONSTANTS(COMMON_VALUE)
BRAID_CUDA_CONSTANTS(HAS_VALUE)
#define ELEMENT_VALUE(value, bytes, name) HAS_VALUE(name, value, name)
BRAID_TENSOR_ELEMENTS(ELEMENT_VALUE)
HAS_VALUE(TensorMap, sizeof(TensorMapBytes), sizeof(TensorMap))
_Static_assert(_Alignof(TensorMapBytes) >= _Alignof(TensorMap), "a tensor map is aligned");

HAS_VALUE(Address, sizeof(void *), sizeof(Address))
HAS_VALUE(Device, sizeof(int), sizeof(Device))
HAS_VALUE(JitOption, sizeof(int), sizeof(JitOption))
HAS_VALUE(ClusterAttribute, sizeof(ClusterAttribute), sizeof(CUlaunchAttribute))
HAS_VALUE(dimensions, offsetof(ClusterAttribute, dimensions),
          offsetof(CUlaunchAttribute, value.clusterDim.x))
HAS_VALUE(ClusterLaunch, sizeof(ClusterLaunch), sizeof(LaunchConfig))
#define SAME_PLACE(ours, theirs) \
  HAS_VALUE(ours, offsetof(ClusterLaunch, ours), offsetof(LaunchConfig, theirs))
SAME_PLACE(grid, gridDimX)
SAME_PLACE(block, blockDimX)
SAME_PLACE(shared_bytes, sharedMemBytes)
SAME_PLACE(stream, hStream)
SAME_PLACE(attributes, attrs)
SAME_PLACE(num_attributes, numAttrs)

#define COMMON_SYMBOL(field, cuda, version, hip, parameters) +differs(#cuda version, EXPANDED(cuda))
#define OWN_SYMBOL(name, parameters) +differs(#name, EXPANDED(name))

int main(void) { return 0 BRAID_COMMON_CALLS(COMMON_SYMBOL) BRAID_CUDA_CALLS(OWN_SYMBOL); }
#else
int main(void) { return SKIPPED; }
#endif
