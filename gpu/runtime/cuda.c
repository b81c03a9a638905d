/* NVIDIA's driver API. */
#include "driver.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { BRAID_CUDA_CONSTANTS(BRAID_ENUMERATOR) };

#define DECLARE(name, parameters) static BRAID_CALL_TYPE(parameters) name;
BRAID_CUDA_CALLS(DECLARE)

#define BIND_COMMON(field, cuda, version, hip, parameters) \
  BRAID_BINDING(braid__driver.field, #cuda version)
#define BIND_OWN(name, parameters) BRAID_BINDING(name, #name)
static const Binding bindings[] = {BRAID_COMMON_CALLS(BIND_COMMON) BRAID_CUDA_CALLS(BIND_OWN){0}};

static const char *name_error(Status status) {
  const char *name = NULL;
  return BRAID_TRY(cuGetErrorName, status, &name) == SUCCESS ? name : NULL;
}

static bool means_no_device(Status status) {
  return status == ERROR_NO_DEVICE || status == ERROR_STUB_LIBRARY;
}

static void name_chip(char *chip, size_t size) {
  Device device = 0;
  int major = 0, minor = 0;
  BRAID_CALL(cuDeviceGet, &device, 0);
  BRAID_CALL(cuDeviceGetAttribute, &major, CAPABILITY_MAJOR, device);
  BRAID_CALL(cuDeviceGetAttribute, &minor, CAPABILITY_MINOR, device);
  snprintf(chip, size, "sm_%d%d", major, minor);
}

/* The primary context is the one that CUDA's own runtime uses. It is kept until the process ends.
 */
static Context primary_context(int ordinal) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static Context *contexts;
  pthread_mutex_lock(&lock);
  if (!contexts)
    contexts =
        (Context *)braid__runtime_allocate((size_t)braid__driver.num_devices * sizeof *contexts);
  if (!contexts[ordinal]) {
    Device device = 0;
    BRAID_CALL(cuDeviceGet, &device, ordinal);
    BRAID_CALL(cuDevicePrimaryCtxRetain, &contexts[ordinal], device);
  }
  Context context = contexts[ordinal];
  pthread_mutex_unlock(&lock);
  return context;
}

static void use_device(int ordinal) {
  BRAID_CALL_UNLESS_SHUT_DOWN(cuCtxSetCurrent, primary_context(ordinal));
}

static int cuda_version(void) {
  int version = 0;
  BRAID_CALL(cuDriverGetVersion, &version);
  return version;
}

static void encode_tensor_map(TensorMap *map, const Tiling *tiling) {
  BRAID_CALL(cuTensorMapEncodeTiled, map, tiling->type, tiling->rank, tiling->start, tiling->sizes,
             tiling->strides, tiling->box, tiling->steps, tiling->interleave, tiling->swizzle,
             tiling->promotion, tiling->padding);
}

static void copy(void *to, const void *from, size_t size, Stream stream) {
  BRAID_CALL(cuMemcpyAsync, to, (void *)from, size, stream);
}

static Module compile(const char *assembly, int opt_level) {
  char log[4096] = "";
  JitOption options[] = {JIT_ERROR_LOG, JIT_ERROR_LOG_SIZE, JIT_OPT_LEVEL};
  void *values[] = {log, (void *)sizeof log, (void *)(intptr_t)opt_level};
  Module module = NULL;
  Status status = BRAID_TRY(cuModuleLoadDataEx, &module, assembly, sizeof options / sizeof *options,
                            options, values);
  if (status != SUCCESS)
    braid__runtime_fail("%s failed with %s (%d)%s%s", cuModuleLoadDataEx.symbol,
                        braid__error_name(status), status, *log ? "\n" : "", log);
  return module;
}

static void launch_clusters(const Launch *launch) {
  ClusterAttribute cluster = {.id = CLUSTER_DIMENSION};
  ClusterLaunch config = {.shared_bytes = launch->shared_bytes,
                          .stream = launch->stream,
                          .attributes = &cluster,
                          .num_attributes = 1};
  memcpy(cluster.dimensions, launch->cluster, sizeof cluster.dimensions);
  memcpy(config.grid, launch->grid, sizeof config.grid);
  memcpy(config.block, launch->block, sizeof config.block);
  BRAID_CALL(cuLaunchKernelEx, &config, launch->function, launch->arguments, launch->extra);
}

/* The limit belongs to the function, and not to a launch. It only ever rises, so it still holds
 * when this thread comes to launch, whatever other threads have asked for meanwhile. */
static void allow_shared_bytes(Function function, unsigned bytes) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  int limit = 0;
  pthread_mutex_lock(&lock);
  BRAID_CALL(cuFuncGetAttribute, &limit, MAX_DYNAMIC_SHARED, function);
  if (bytes > (unsigned)limit)
    BRAID_CALL(cuFuncSetAttribute, function, MAX_DYNAMIC_SHARED, (int)bytes);
  pthread_mutex_unlock(&lock);
}

/* A device that lacks the flag refuses it, and may do without. A driver that is older than the flag
 * does not know the attribute either. */
static unsigned read_only_flag(int ordinal) {
  Device device = 0;
  int has_flag = 0;
  BRAID_CALL(cuDeviceGet, &device, ordinal);
  Status status = BRAID_TRY(cuDeviceGetAttribute, &has_flag, CAN_REGISTER_READ_ONLY, device);
  return status == SUCCESS && has_flag ? HOST_READ_ONLY : 0;
}

const Vendor braid__cuda = {.id = BRAID_GPU_CUDA,
                            .name = "CUDA",
                            .variable = "BRAID_CUDA_DRIVER",
                            .libraries = (const char *const[]){"libcuda.so.1", NULL},
                            .bindings = bindings,
                            .name_error = name_error,
                            .means_no_device = means_no_device,
                            .name_chip = name_chip,
                            .use_device = use_device,
                            .copy = copy,
                            .cuda_version = cuda_version,
                            .encode_tensor_map = encode_tensor_map,
                            .compile = compile,
                            .launch_clusters = launch_clusters,
                            .allow_shared_bytes = allow_shared_bytes,
                            .read_only_flag = read_only_flag};
