/* The mock's modules, their kernels, and launches. */
#include "mock_state.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_THREADS = 1024, CUDA_SHARED_BYTES = 48 << 10, HIP_SHARED_BYTES = 64 << 10 };

void *mock_load(const void *image) {
  Thing *module = mock_create(MODULE);
  module->object = mock_read_object(image, mock_chip(module->device));
  LOG("load %s from %s", module->name, module->object.form);
  return module;
}

void mock_unload(void *module) {
  Thing *thing = mock_current(module, MODULE);
  REQUIRE(mock_is_awaited(&thing->clock), "a module is unloaded while it runs");
  mock_destroy(thing);
  LOG("unload %s", thing->name);
}

void *mock_get_function(void *module, const char *name) {
  Thing *owner = mock_current(module, MODULE), *kernel = owner->kernels;
  while (kernel && strcmp(kernel->name, name) != 0)
    kernel = kernel->sibling;
  if (kernel)
    return kernel;
  kernel = mock_create(KERNEL);
  free(kernel->name);
  kernel->name = strdup(name);
  kernel->sizes = calloc(MOCK_MAX_PARAMETERS, sizeof *kernel->sizes);
  REQUIRE(kernel->name && kernel->sizes, "out of memory");
  kernel->module = owner;
  kernel->num_parameters = mock_read_kernel(&owner->object, name, kernel->sizes);
  kernel->allowed_shared_bytes =
      owner->object.kind == OBJECT_HSACO ? HIP_SHARED_BYTES : CUDA_SHARED_BYTES;
  kernel->sibling = owner->kernels;
  return owner->kernels = kernel;
}

int mock_allowed_shared(void *function) {
  return (int)mock_current(function, KERNEL)->allowed_shared_bytes;
}

/* A driver would obey, and then refuse the launch that another thread was about to make. */
void mock_allow_shared(void *function, int bytes) {
  Thing *kernel = mock_current(function, KERNEL);
  REQUIRE(bytes >= mock_allowed_shared(kernel), "the limit of %s falls to %d bytes", kernel->name,
          bytes);
  kernel->allowed_shared_bytes = (unsigned)bytes;
}

/* The test programs pass no number so large that it could be taken for an address. */
static void print_argument(FILE *line, const Thing *stream, const void *argument, size_t size) {
  uint64_t value = 0;
  REQUIRE(argument && size >= 1 && size <= sizeof value, "an argument of %zu bytes", size);
  memcpy(&value, argument, size);
  const Thing *memory = mock_touch(stream, (const char *)value, 0);
  REQUIRE(memory || value <= UINT32_MAX, "an argument points at no memory of the device");
  if (!memory) {
    fprintf(line, "%" PRIu64, value);
    return;
  }
  fputs(memory->name, line);
  if (memory->tensor) {
    const Thing *tensor = mock_touch(stream, memory->tensor, 0);
    REQUIRE(tensor, "the tensor of the map in %s is gone", memory->name);
    fprintf(line, " mapping %s", tensor->name);
  }
}

void mock_launch(const MockLaunch *launch) {
  Thing *kernel = mock_current(launch->function, KERNEL), *stream = mock_enqueue(launch->stream);
  mock_merge(&mock_live(kernel->module, MODULE)->clock, &stream->clock);
  const unsigned *grid = launch->grid, *block = launch->block, *cluster = launch->cluster;
  uint64_t threads = (uint64_t)block[0] * block[1] * block[2];
  REQUIRE(grid[0] && grid[1] && grid[2] && threads && threads <= MAX_THREADS, "impossible sizes");
  REQUIRE(launch->shared_bytes <= kernel->allowed_shared_bytes, "too much shared memory");
  REQUIRE(!launch->extra && (launch->arguments || !kernel->num_parameters), "no arguments");
  char text[4096];
  FILE *line = fmemopen(text, sizeof text, "w");
  REQUIRE(line, "out of memory");
  for (size_t i = 0; i < kernel->num_parameters; i++) {
    fputs(i ? ", " : "", line);
    print_argument(line, stream, launch->arguments[i], kernel->sizes[i]);
  }
  fprintf(line, ") on %s, %ux%ux%u of %ux%ux%u", stream->name, grid[0], grid[1], grid[2], block[0],
          block[1], block[2]);
  if (cluster[0])
    fprintf(line, ", in clusters of %ux%ux%u", cluster[0], cluster[1], cluster[2]);
  if (launch->shared_bytes)
    fprintf(line, ", sharing %u bytes", launch->shared_bytes);
  fclose(line);
  LOG("launch %s.%s(%s", kernel->module->name, kernel->name, text);
}
