/* The table of driver calls, and what a vendor fills it with. */
#ifndef BRAID_GPU_RUNTIME_DRIVER_H
#define BRAID_GPU_RUNTIME_DRIVER_H

#include "braid/gpu_runtime.h"
#include "calls.h"

/* On 64-bit Linux each of these is passed as the vendors' own type is. */
typedef int Status, Device, DeviceAttribute, FunctionAttribute, JitOption, CopyKind;
typedef void *Context, *Module, *Function, *Stream, *Event, *Address, DeviceProperties;
typedef unsigned Word, ElementType, Interleave, Swizzle, Promotion, Padding;
typedef void TensorMap;
typedef ClusterLaunch LaunchConfig;

#define BRAID_ENUMERATOR(name, value, ...) name = value,
enum { BRAID_COMMON_CONSTANTS(BRAID_ENUMERATOR) };

/* A function of the driver, with its symbol for messages. */
#define BRAID_CALL_TYPE(parameters) \
  struct {                          \
    Status(*call) parameters;       \
    const char *symbol;             \
  }

/* An old driver lacks some calls, which matters only to a program that needs them. */
enum { ERROR_NO_SUCH_CALL = -1 };

/* The first gives the status, and the second ends the process if that is an error. */
#define BRAID_TRY(entry, ...) ((entry).call ? (entry).call(__VA_ARGS__) : ERROR_NO_SUCH_CALL)
#define BRAID_CALL(entry, ...) braid__check(BRAID_TRY(entry, __VA_ARGS__), (entry).symbol)

/* Where to store the function that has this symbol. A list ends with a null symbol. */
typedef struct Binding {
  const char *symbol;
  void *call;
  const char **name;
} Binding;

#define BRAID_BINDING(entry, text) {text, (void *)&(entry).call, &(entry).symbol},

typedef struct Launch {
  Function function;
  unsigned grid[3], block[3], cluster[3]; /* the cluster is zero if there is none */
  unsigned shared_bytes;
  Stream stream;
  void **arguments, **extra;
} Launch;

/* The arguments of mgpuTensorMapEncodeTiled. */
typedef struct Tiling {
  ElementType type;
  uint32_t rank;
  Address start;
  const uint64_t *sizes, *strides;
  const uint32_t *box, *steps;
  Interleave interleave;
  Swizzle swizzle;
  Promotion promotion;
  Padding padding;
} Tiling;

typedef struct Vendor {
  BraidGpuVendor id;
  const char *name;
  const char *variable;         /* names the driver's file, if it is set */
  const char *const *libraries; /* otherwise; then null */
  const Binding *bindings;

  const char *(*name_error)(Status status); /* may return null */
  bool (*means_no_device)(Status status);
  void (*name_chip)(char *chip, size_t size);
  void (*use_device)(int ordinal); /* on this thread */
  void (*copy)(void *to, const void *from, size_t size, Stream stream);

  /* Null if the vendor has no such thing. */
  int (*cuda_version)(void);
  void (*encode_tensor_map)(TensorMap *map, const Tiling *tiling);
  Module (*compile)(const char *assembly, int opt_level);
  void (*launch_clusters)(const Launch *launch);
  void (*allow_shared_bytes)(Function function, unsigned bytes); /* at least so many, from now on */
  unsigned (*read_only_flag)(int ordinal); /* for registering read-only memory; may return 0 */
} Vendor;

extern const Vendor braid__cuda, braid__hip;

typedef struct Driver {
  const Vendor *vendor;
  int num_devices;
#define BRAID_FIELD(field, cuda, version, hip, parameters) BRAID_CALL_TYPE(parameters) field;
  BRAID_COMMON_CALLS(BRAID_FIELD)
} Driver;

/* Written once, when it is opened. */
extern Driver braid__driver;

/* Opens the driver if nobody has, or ends the process. Returns the device that the thread chose. */
int braid__driver_require(BraidGpuVendor vendor);

/* Makes a device of the open driver current. Any other code on the thread may change that, so this
 * comes before the driver's calls in every mgpu call. */
void braid__driver_use(int device);

/* Both of those, for the thread's device, which it returns. */
int braid__driver_enter(void);

void braid__driver_choose_device(int ordinal);

/* Returns zeroed memory for free(), or ends the process. */
__attribute__((returns_nonnull)) void *braid__runtime_allocate(size_t size);

void braid__check(Status status, const char *symbol);

/* For the calls of a destructor, which may run after the driver's own. */
#define BRAID_CALL_UNLESS_SHUT_DOWN(entry, ...)                                   \
  do {                                                                            \
    Status outcome = BRAID_TRY(entry, __VA_ARGS__);                               \
    braid__check(outcome == ERROR_SHUT_DOWN ? SUCCESS : outcome, (entry).symbol); \
  } while (0)

const char *braid__error_name(Status status);
__attribute__((format(printf, 1, 2))) _Noreturn void braid__runtime_fail(const char *format, ...);

/* May be null. */
extern const BraidGpuObserver *braid__observer;

static inline void *braid__span_begin(const char *category, const char *name, const char *detail) {
  return braid__observer ? braid__observer->begin(category, name, detail) : NULL;
}

static inline void braid__span_end(void *begun) {
  if (braid__observer)
    braid__observer->end(begun);
}

#endif
