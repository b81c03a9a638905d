/* Loading modules and launching their kernels.
 *
 * A driver's module, and each function in it, belongs to one device. A program loads its modules
 * once, before it can choose a device, so the runtime keeps each object and loads it again on any
 * device that comes to need it. The handle of the first load stands for them all. */
#include "driver.h"
#include "handles.h"

#include <elf.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Image Image;

typedef struct Kernel {
  struct Kernel *next;
  Image *image;
  char *name;
  Function on[]; /* each device, or null */
} Kernel;

struct Image {
  void *object; /* a copy; null if there is no other device */
  size_t size;
  bool is_assembly;
  int opt_level;
  pthread_mutex_t lock; /* guards what follows, and the kernels' functions */
  Kernel *kernels;
  Module on[]; /* each device, or null */
};

static void *allocate_with_handles(size_t size) {
  return braid__runtime_allocate(size + (size_t)braid__driver.num_devices * sizeof(void *));
}

static void *copy_of(const void *bytes, size_t size) {
  return memcpy(braid__runtime_allocate(size + 1), bytes, size);
}

static void load(Image *image, const void *object, int device) {
  char detail[32] = "PTX";
  if (!image->is_assembly)
    snprintf(detail, sizeof detail, "%zu bytes", image->size);
  void *begun = braid__span_begin("gpu.load", "load module", detail);
  braid__driver_use(device);
  if (image->is_assembly)
    image->on[device] = braid__driver.vendor->compile(object, image->opt_level);
  else
    BRAID_CALL(braid__driver.load_module, &image->on[device], object);
  braid__span_end(begun);
}

static Module create_image(BraidGpuVendor vendor, const void *object, size_t size, bool is_assembly,
                           int opt_level) {
  int device = braid__driver_require(vendor);
  Image *image = allocate_with_handles(sizeof *image);
  image->object = braid__driver.num_devices > 1 ? copy_of(object, size) : NULL;
  image->size = size;
  image->is_assembly = is_assembly;
  image->opt_level = opt_level;
  pthread_mutex_init(&image->lock, NULL);
  load(image, object, device);
  braid__handle_add(image->on[device], (Owner){device, image});
  return image->on[device];
}

/* A fatbin, the only object that is not ELF and that MLIR makes, is NVIDIA's. This library goes
 * to machines without LLVM, so it reads the header itself. */
static BraidGpuVendor vendor_of(const void *object, size_t size) {
  Elf64_Ehdr header = {0};
  memcpy(&header, object, size < sizeof header ? size : sizeof header);
  bool is_elf = memcmp(header.e_ident, ELFMAG, SELFMAG) == 0;
  return is_elf && header.e_machine == EM_AMDGPU ? BRAID_GPU_ROCM : BRAID_GPU_CUDA;
}

void *mgpuModuleLoad(const void *object, size_t size) {
  return create_image(vendor_of(object, size), object, size, false, 0);
}

void *mgpuModuleLoadJIT(const char *assembly, int32_t opt_level) {
  if (strstr(assembly, ".amdgcn_target"))
    braid__runtime_fail("HIP cannot load assembly; serialize with format=bin");
  return create_image(BRAID_GPU_CUDA, assembly, strlen(assembly), true, opt_level);
}

static void unload(Module module, int device) {
  braid__driver_use(device);
  BRAID_CALL_UNLESS_SHUT_DOWN(braid__driver.unload_module, module);
}

static void destroy_image(Image *image) {
  for (Kernel *kernel; (kernel = image->kernels); free(kernel)) {
    image->kernels = kernel->next;
    for (int device = 0; device < braid__driver.num_devices; device++)
      braid__handle_remove(kernel->on[device]);
    free(kernel->name);
  }
  for (int device = 0; device < braid__driver.num_devices; device++)
    if (image->on[device])
      unload(image->on[device], device);
  pthread_mutex_destroy(&image->lock);
  free(image->object);
  free(image);
}

void mgpuModuleUnload(void *module) {
  Owner owner = braid__handle_owner(module);
  braid__handle_remove(module);
  if (owner.record)
    destroy_image(owner.record);
  else
    unload(module, owner.device);
}

static Kernel *kernel_named(Image *image, const char *name) {
  pthread_mutex_lock(&image->lock);
  Kernel *kernel = image->kernels;
  while (kernel && strcmp(kernel->name, name) != 0)
    kernel = kernel->next;
  if (!kernel) {
    kernel = allocate_with_handles(sizeof *kernel);
    kernel->next = image->kernels;
    kernel->image = image;
    kernel->name = copy_of(name, strlen(name));
    image->kernels = kernel;
  }
  pthread_mutex_unlock(&image->lock);
  return kernel;
}

/* The device must be current. */
static Function function_on(Kernel *kernel, int device) {
  Image *image = kernel->image;
  pthread_mutex_lock(&image->lock);
  if (!image->on[device])
    load(image, image->object, device);
  if (!kernel->on[device]) {
    BRAID_CALL(braid__driver.get_function, &kernel->on[device], image->on[device], kernel->name);
    braid__handle_add(kernel->on[device], (Owner){device, kernel});
  }
  Function function = kernel->on[device];
  pthread_mutex_unlock(&image->lock);
  return function;
}

void *mgpuModuleGetFunction(void *module, const char *name) {
  int device = braid__driver_enter();
  Image *image = braid__handle_owner(module).record;
  if (image)
    return function_on(kernel_named(image, name), device);
  Function function = NULL;
  BRAID_CALL(braid__driver.get_function, &function, module, name);
  return function;
}

static unsigned extent(intptr_t size) {
  if (size < 0 || size > UINT_MAX)
    braid__runtime_fail("a launch cannot have a size of %" PRIdPTR, size);
  return (unsigned)size;
}

static bool is_empty(const unsigned sizes[3]) { return !sizes[0] || !sizes[1] || !sizes[2]; }

static void enqueue(const Launch *launch) {
  const unsigned *grid = launch->grid, *block = launch->block;
  const Vendor *vendor = braid__driver.vendor;
  if (launch->shared_bytes > 0 && vendor->allow_shared_bytes)
    vendor->allow_shared_bytes(launch->function, launch->shared_bytes);
  if (!launch->cluster[0])
    BRAID_CALL(braid__driver.launch, launch->function, grid[0], grid[1], grid[2], block[0],
               block[1], block[2], launch->shared_bytes, launch->stream, launch->arguments,
               launch->extra);
  else if (vendor->launch_clusters)
    vendor->launch_clusters(launch);
  else
    braid__runtime_fail("%s cannot launch clusters of blocks", vendor->name);
}

static void launch_kernel(Launch *launch) {
  const unsigned *grid = launch->grid, *block = launch->block;
  if (is_empty(grid) || is_empty(block))
    return; /* to the drivers that is an error */
  int device = braid__handle_enter(launch->stream);
  Kernel *kernel = braid__handle_owner(launch->function).record;
  if (kernel)
    launch->function = function_on(kernel, device);
  char detail[96] = "";
  if (braid__observer)
    snprintf(detail, sizeof detail, "%ux%ux%u blocks of %ux%ux%u", grid[0], grid[1], grid[2],
             block[0], block[1], block[2]);
  void *begun = braid__span_begin("gpu.launch", kernel ? kernel->name : "", detail);
  enqueue(launch);
  braid__span_end(begun);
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
