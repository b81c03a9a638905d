/* The mgpu calls, once for both vendors. */
#include "driver.h"

#include <elf.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#define CALL(field, ...)                          \
  do {                                            \
    braid__driver_enter(BRAID_GPU_ANY);           \
    BRAID_CALL(braid__driver.field, __VA_ARGS__); \
  } while (0)

/* Generated code looks a kernel up just before each launch, which is how a launch learns its name.
 */
static _Thread_local struct {
  Function function;
  char name[256];
} last_lookup;

static void *begin(const char *category, const char *name, const char *detail) {
  return braid__observer ? braid__observer->begin(category, name, detail) : NULL;
}

static void end(void *begun) {
  if (braid__observer)
    braid__observer->end(begun);
}

void mgpuSetDefaultDevice(int32_t device) { braid__driver_choose_device(device); }

/* A fatbin, the only object that is not ELF and that MLIR makes, is NVIDIA's. */
static BraidGpuVendor vendor_of(const void *object, size_t size) {
  Elf64_Ehdr header = {0};
  memcpy(&header, object, size < sizeof header ? size : sizeof header);
  bool is_elf = memcmp(header.e_ident, ELFMAG, SELFMAG) == 0;
  return is_elf && header.e_machine == EM_AMDGPU ? BRAID_GPU_ROCM : BRAID_GPU_CUDA;
}

void *mgpuModuleLoad(const void *object, size_t size) {
  char detail[32];
  snprintf(detail, sizeof detail, "%zu bytes", size);
  void *begun = begin("gpu.load", "load module", detail);
  braid__driver_enter(vendor_of(object, size));
  Module module = NULL;
  CALL(load_module, &module, object);
  end(begun);
  return module;
}

void *mgpuModuleLoadJIT(const char *assembly, int32_t opt_level) {
  if (strstr(assembly, ".amdgcn_target"))
    braid__runtime_fail("HIP cannot load assembly; serialize with format=bin");
  void *begun = begin("gpu.load", "load module", "PTX");
  braid__driver_enter(BRAID_GPU_CUDA);
  Module module = braid__driver.vendor->compile(assembly, opt_level);
  end(begun);
  return module;
}

/* This is called from a destructor, which may run after the driver's own. */
void mgpuModuleUnload(void *module) {
  braid__driver_enter(BRAID_GPU_ANY);
  Status status = BRAID_TRY(braid__driver.unload_module, module);
  braid__check(status == ERROR_SHUT_DOWN ? SUCCESS : status, braid__driver.unload_module.symbol);
}

void *mgpuModuleGetFunction(void *module, const char *name) {
  CALL(get_function, &last_lookup.function, module, name);
  if (braid__observer)
    snprintf(last_lookup.name, sizeof last_lookup.name, "%s", name);
  return last_lookup.function;
}

static unsigned extent(intptr_t size) {
  if (size < 0 || size > UINT_MAX)
    braid__runtime_fail("a launch cannot have a size of %" PRIdPTR, size);
  return (unsigned)size;
}

static void launch_kernel(const Launch *launch) {
  const unsigned *grid = launch->grid, *block = launch->block;
  char detail[96] = "";
  if (braid__observer)
    snprintf(detail, sizeof detail, "%ux%ux%u blocks of %ux%ux%u", grid[0], grid[1], grid[2],
             block[0], block[1], block[2]);
  void *begun =
      begin("gpu.launch", launch->function == last_lookup.function ? last_lookup.name : "", detail);
  braid__driver_enter(BRAID_GPU_ANY);
  const Vendor *vendor = braid__driver.vendor;
  if (launch->shared_bytes > 0 && vendor->allow_shared_bytes)
    vendor->allow_shared_bytes(launch->function, launch->shared_bytes);
  if (!launch->cluster[0])
    CALL(launch, launch->function, grid[0], grid[1], grid[2], block[0], block[1], block[2],
         launch->shared_bytes, launch->stream, launch->arguments, launch->extra);
  else if (vendor->launch_clusters)
    vendor->launch_clusters(launch);
  else
    braid__runtime_fail("%s cannot launch clusters of blocks", vendor->name);
  end(begun);
}

void mgpuLaunchClusterKernel(void *function, intptr_t cluster_x, intptr_t cluster_y,
                             intptr_t cluster_z, intptr_t grid_x, intptr_t grid_y, intptr_t grid_z,
                             intptr_t block_x, intptr_t block_y, intptr_t block_z,
                             int32_t shared_bytes, void *stream, void **arguments, void **extra) {
  launch_kernel(&(Launch){.function = function,
                          .grid = {extent(grid_x), extent(grid_y), extent(grid_z)},
                          .block = {extent(block_x), extent(block_y), extent(block_z)},
                          .cluster = {extent(cluster_x), extent(cluster_y), extent(cluster_z)},
                          .shared_bytes = extent(shared_bytes),
                          .stream = stream,
                          .arguments = arguments,
                          .extra = extra});
}

void mgpuLaunchKernel(void *function, intptr_t grid_x, intptr_t grid_y, intptr_t grid_z,
                      intptr_t block_x, intptr_t block_y, intptr_t block_z, int32_t shared_bytes,
                      void *stream, void **arguments, void **extra, size_t num_arguments) {
  (void)num_arguments; /* both drivers take it from the object */
  mgpuLaunchClusterKernel(function, 0, 0, 0, grid_x, grid_y, grid_z, block_x, block_y, block_z,
                          shared_bytes, stream, arguments, extra);
}

void *mgpuStreamCreate(void) {
  Stream stream = NULL;
  CALL(create_stream, &stream, STREAM_NON_BLOCKING);
  return stream;
}

void mgpuStreamDestroy(void *stream) { CALL(destroy_stream, stream); }

void mgpuStreamSynchronize(void *stream) {
  void *begun = begin("gpu.wait", "wait for stream", "");
  CALL(await_stream, stream);
  end(begun);
}

void mgpuStreamWaitEvent(void *stream, void *event) { CALL(order_after, stream, event, 0); }

void *mgpuEventCreate(void) {
  Event event = NULL;
  CALL(create_event, &event, EVENT_UNTIMED);
  return event;
}

void mgpuEventDestroy(void *event) { CALL(destroy_event, event); }

void mgpuEventSynchronize(void *event) {
  void *begun = begin("gpu.wait", "wait for event", "");
  CALL(await_event, event);
  end(begun);
}

void mgpuEventRecord(void *event, void *stream) { CALL(record_event, event, stream); }

/* A memref may be empty, and the vendors disagree on whether an allocation may. */
void *mgpuMemAlloc(uint64_t size, void *stream, uint8_t is_host_shared) {
  (void)stream;
  Address memory = NULL;
  if (size > 0 && is_host_shared)
    CALL(allocate_shared, &memory, size, ATTACH_GLOBAL);
  else if (size > 0)
    CALL(allocate, &memory, size);
  return memory;
}

/* The free is ordered after the stream's work, and the drivers' own is not ordered at all. */
void mgpuMemFree(void *memory, void *stream) {
  if (!memory)
    return;
  mgpuStreamSynchronize(stream);
  CALL(release, memory);
}

void mgpuMemcpy(void *to, const void *from, size_t size, void *stream) {
  braid__driver_enter(BRAID_GPU_ANY);
  if (size > 0)
    braid__driver.vendor->copy(to, from, size, stream);
}

void mgpuMemset16(void *to, uint16_t value, size_t count, void *stream) {
  if (count > 0)
    CALL(fill16, to, value, count, stream);
}

void mgpuMemset32(void *to, uint32_t value, size_t count, void *stream) {
  if (count > 0)
    CALL(fill32, to, value, count, stream);
}

void mgpuMemHostRegister(void *memory, uint64_t size) { CALL(register_host, memory, size, 0); }

void mgpuMemHostUnregister(void *memory) { CALL(unregister_host, memory); }

/* Returns the bytes from the memref's lowest element to the end of its highest, whatever the
 * strides. */
static uint64_t span_of(int64_t rank, const BraidMemRef *memref, int64_t element_size,
                        char **start) {
  int64_t lowest = memref->offset, highest = memref->offset;
  for (int64_t i = 0; i < rank; i++) {
    if (memref->shape[i] == 0)
      return 0;
    int64_t reach = (memref->shape[i] - 1) * memref->shape[rank + i];
    *(reach < 0 ? &lowest : &highest) += reach;
  }
  *start = memref->aligned + lowest * element_size;
  return (uint64_t)((highest - lowest + 1) * element_size);
}

void mgpuMemHostRegisterMemRef(int64_t rank, const BraidMemRef *memref, int64_t element_size) {
  char *start;
  uint64_t size = span_of(rank, memref, element_size, &start);
  if (size > 0)
    mgpuMemHostRegister(start, size);
}

void mgpuMemHostUnregisterMemRef(int64_t rank, const BraidMemRef *memref, int64_t element_size) {
  char *start;
  if (span_of(rank, memref, element_size, &start) > 0)
    mgpuMemHostUnregister(start);
}
