/* The mock under the vendors' names. The numbers are their headers', written apart from the
 * runtime's. */
#include "mock.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char contexts[8];

int cuInit(unsigned flags) { return mock_init("CUDA", "sm_90", flags); }

int cuGetErrorName(int status, const char **name) {
  *name = status == MOCK_OUT_OF_MEMORY ? "CUDA_ERROR_OUT_OF_MEMORY" : NULL;
  return *name ? 0 : 1;
}

int cuDriverGetVersion(int *version) { MOCK(*version = mock_cuda_version()); }
int cuDeviceGetCount(int *count) { MOCK(*count = mock_count_devices()); }
int cuDeviceGet(int *device, int ordinal) { MOCK(mock_chip(*device = ordinal)); }

int cuDeviceGetAttribute(int *value, int attribute, int device) {
  if (attribute == 113) {
    MOCK(*value = mock_has_read_only_flag());
  }
  REQUIRE(attribute == 75 || attribute == 76, "attribute %d", attribute);
  int capability = (int)strtol(mock_chip(device) + strlen("sm_"), NULL, 10);
  MOCK(*value = attribute == 75 ? capability / 10 : capability % 10);
}

int cuDevicePrimaryCtxRetain(char **context, int device) { MOCK(*context = &contexts[device]); }

int cuCtxSetCurrent(const char *context) {
  MOCK(mock_use_device(context ? (int)(context - contexts) : MOCK_NO_CONTEXT));
}

int cuModuleLoadData(void **module, const void *image) { MOCK(*module = mock_load(image)); }

int cuModuleLoadDataEx(void **module, const void *image, unsigned count, const int *options,
                       void **values) {
  REQUIRE(count == 3 && options[0] == 5 && options[1] == 6 && options[2] == 7 &&
              (uintptr_t)values[2] <= 4,
          "options for the JIT");
  if (mock_should_fail(__func__))
    strncpy(values[0], "the mock's log", (size_t)values[1]);
  MOCK(*module = mock_load(image));
}

int cuModuleUnload(void *module) { MOCK(mock_unload(module)); }

int cuModuleGetFunction(void **function, void *module, const char *name) {
  MOCK(*function = mock_get_function(module, name));
}

int cuFuncGetAttribute(int *value, int attribute, void *function) {
  REQUIRE(attribute == 8, "attribute %d", attribute);
  MOCK(*value = mock_allowed_shared(function));
}

int cuFuncSetAttribute(void *function, int attribute, int value) {
  REQUIRE(attribute == 8, "attribute %d", attribute);
  MOCK(mock_allow_shared(function, value));
}

int cuLaunchKernel(void *function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
                   unsigned bz, unsigned shared, void *stream, void **arguments, void **extra) {
  MockLaunch launch = {function, {gx, gy, gz}, {bx, by, bz}, {0}, shared, stream, arguments, extra};
  MOCK(mock_launch(&launch));
}

typedef struct Config {
  unsigned gx, gy, gz, bx, by, bz, shared;
  void *stream;
  const unsigned *attribute; /* its kind, padding, and three sizes */
  unsigned num_attributes;
} Config;

int cuLaunchKernelEx(const Config *c, void *function, void **arguments, void **extra) {
  REQUIRE(c->num_attributes == 1 && c->attribute[0] == 4, "attributes of a launch");
  MockLaunch launch = {function,
                       {c->gx, c->gy, c->gz},
                       {c->bx, c->by, c->bz},
                       {c->attribute[2], c->attribute[3], c->attribute[4]},
                       c->shared,
                       c->stream,
                       arguments,
                       extra};
  MOCK(mock_launch(&launch));
}

int cuStreamCreate(void **stream, unsigned flags) {
  REQUIRE(flags <= 1, "flags of a stream");
  MOCK(*stream = mock_create_stream());
}

int cuStreamDestroy_v2(void *stream) { MOCK(mock_destroy_stream(stream)); }
int cuStreamSynchronize(void *stream) { MOCK(mock_await_stream(stream)); }

int cuStreamWaitEvent(void *stream, void *event, unsigned flags) {
  REQUIRE(flags == 0, "flags of a wait");
  MOCK(mock_order_after(stream, event));
}

int cuEventCreate(void **event, unsigned flags) {
  REQUIRE(flags <= 3, "flags of an event");
  MOCK(*event = mock_create_event());
}

int cuEventDestroy_v2(void *event) { MOCK(mock_destroy_event(event)); }
int cuEventSynchronize(void *event) { MOCK(mock_await_event(event)); }
int cuEventRecord(void *event, void *stream) { MOCK(mock_record(event, stream)); }
int cuMemAlloc_v2(void **memory, size_t size) { MOCK(*memory = mock_allocate(size, false)); }

int cuMemAllocManaged(void **memory, size_t size, unsigned flags) {
  REQUIRE(flags == 1, "flags of managed memory");
  MOCK(*memory = mock_allocate(size, true));
}

int cuMemFree_v2(void *memory) { MOCK(mock_free(memory)); }

int cuMemcpyAsync(void *to, const void *from, size_t size, void *stream) {
  MOCK(mock_copy(to, from, size, stream));
}

int cuMemsetD16Async(void *to, unsigned short value, size_t count, void *stream) {
  MOCK(mock_fill(to, value, 2, count, stream));
}

int cuMemsetD32Async(void *to, unsigned value, size_t count, void *stream) {
  MOCK(mock_fill(to, value, 4, count, stream));
}

int cuMemHostRegister_v2(void *memory, size_t size, unsigned flags) {
  REQUIRE((flags & ~(mock_has_read_only_flag() ? 11U : 3U)) == 0, "flags of a registration");
  REQUIRE(flags & 8 || !mock_has_read_only_flag() || mock_host_can_write(memory, size),
          "read-only memory is registered as writable");
  MOCK(mock_register(memory, size, flags & 1, flags & 2, flags & 8));
}

int cuMemHostGetDevicePointer_v2(void **mapped, void *memory, unsigned flags) {
  REQUIRE(flags == 0, "flags of a device pointer");
  MOCK(*mapped = mock_map(memory));
}

int cuMemHostUnregister(void *memory) { MOCK(mock_unregister(memory)); }

int cuTensorMapEncodeTiled(void *map, unsigned type, unsigned rank, void *start,
                           const uint64_t *sizes, const uint64_t *strides, const uint32_t *box,
                           const uint32_t *steps, unsigned interleave, unsigned swizzle,
                           unsigned promotion, unsigned padding) {
  MockTiling tiling = {type,  rank,       start,   sizes,     strides, box,
                       steps, interleave, swizzle, promotion, padding};
  MOCK(mock_encode_tensor_map(map, &tiling));
}

/* HIP has these with the same parameters and flags. */
#define ALSO(cuda, hip) extern __typeof__(cuda) hip __attribute__((alias(#cuda)))
ALSO(cuDeviceGetCount, hipGetDeviceCount);
ALSO(cuModuleLoadData, hipModuleLoadData);
ALSO(cuModuleUnload, hipModuleUnload);
ALSO(cuModuleGetFunction, hipModuleGetFunction);
ALSO(cuLaunchKernel, hipModuleLaunchKernel);
ALSO(cuStreamCreate, hipStreamCreateWithFlags);
ALSO(cuStreamDestroy_v2, hipStreamDestroy);
ALSO(cuStreamSynchronize, hipStreamSynchronize);
ALSO(cuStreamWaitEvent, hipStreamWaitEvent);
ALSO(cuEventCreate, hipEventCreateWithFlags);
ALSO(cuEventDestroy_v2, hipEventDestroy);
ALSO(cuEventSynchronize, hipEventSynchronize);
ALSO(cuEventRecord, hipEventRecord);
ALSO(cuMemAlloc_v2, hipMalloc);
ALSO(cuMemAllocManaged, hipMallocManaged);
ALSO(cuMemFree_v2, hipFree);
ALSO(cuMemsetD16Async, hipMemsetD16Async);
ALSO(cuMemsetD32Async, hipMemsetD32Async);
ALSO(cuMemHostGetDevicePointer_v2, hipHostGetDevicePointer);
ALSO(cuMemHostUnregister, hipHostUnregister);

int hipInit(unsigned flags) { return mock_init("HIP", "gfx90a", flags); }

const char *hipGetErrorName(int status) {
  return status == MOCK_OUT_OF_MEMORY ? "hipErrorOutOfMemory" : "hipErrorUnknown";
}

int hipSetDevice(int device) { MOCK(mock_chip(device); mock_use_device(device)); }

/* Memory is always portable, and by default mapped. */
int hipHostRegister(void *memory, size_t size, unsigned flags) {
  REQUIRE(flags <= 3, "flags of a registration");
  MOCK(mock_register(memory, size, true, flags != 1, false));
}

int hipGetDeviceProperties(char *properties, int device) {
  enum { SIZE = 792, CHIP_AT = 396, CHIP_ROOM = 256 };
  memset(properties, 'x', SIZE);
  MOCK(snprintf(properties + CHIP_AT, CHIP_ROOM, "%s:sramecc+:xnack-", mock_chip(device)));
}

int hipMemcpyAsync(void *to, const void *from, size_t size, int kind, void *stream) {
  REQUIRE(kind == 4, "a copy of kind %d", kind);
  MOCK(mock_copy(to, from, size, stream));
}
