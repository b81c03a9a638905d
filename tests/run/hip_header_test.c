#include "header_test.h"

#if __has_include(<hip/hip_version.h>)
#include <hip/hip_version.h>
#endif

/* From version 6, the header describes another hipGetDeviceProperties than the plain symbol's. */
#if HIP_VERSION_MAJOR == 5
#define __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>

typedef hipError_t Status;
typedef hipModule_t Module;
typedef hipFunction_t Function;
typedef hipStream_t Stream;
typedef hipEvent_t Event;
typedef hipDeviceptr_t Address;
typedef int Word;
typedef hipMemcpyKind CopyKind;
typedef hipDeviceProp_t DeviceProperties;

#define OWN_TYPE(name, parameters) HAS_TYPE(name, Status, parameters)
#define COMMON_TYPE(field, cuda, version, hip, parameters) OWN_TYPE(hip, parameters)
#define COMMON_VALUE(name, value, cuda, hip) HAS_VALUE(name, value, hip)
BRAID_COMMON_CALLS(COMMON_TYPE)
BRAID_HIP_CALLS(OWN_TYPE)
HAS_TYPE(hipGetErrorName, const char *, (Status))
BRAID_COMMON_CONSTANTS(COMMON_VALUE)
BRAID_HIP_CONSTANTS(HAS_VALUE)
_Static_assert(sizeof(DeviceProperties) <= DEVICE_PROPERTIES_ROOM, "the properties fit");

#define COMMON_SYMBOL(field, cuda, version, hip, parameters) +differs(#hip, EXPANDED(hip))
#define OWN_SYMBOL(name, parameters) +differs(#name, EXPANDED(name))

int main(void) { return 0 BRAID_COMMON_CALLS(COMMON_SYMBOL) BRAID_HIP_CALLS(OWN_SYMBOL); }
#else
int main(void) { return SKIPPED; }
#endif
