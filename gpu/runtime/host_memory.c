/* Host memory that is registered for the devices, and the addresses at which they see it. */
#include "host_memory.h"

#include "driver.h"
#include "tensor_maps.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Range {
  struct Range *next;
  char *start;
  uint64_t size;
  const char *allocated, *aligned; /* of the memref, if there is one; they may lie before `start` */
  int64_t element_size;
} Range;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Range *ranges;

/* Whether any of the range is mapped without leave to write. The kernel lists mappings in order, as
 * "START-END rwxp ...". */
static bool is_read_only(const Range *range) {
  FILE *mappings = fopen("/proc/self/maps", "re");
  if (!mappings)
    return false;
  uintptr_t first = (uintptr_t)range->start;
  char *line = NULL;
  bool found = false;
  for (size_t room = 0; !found && getline(&line, &room, mappings) > 0;) {
    char *rest = line;
    uintptr_t start = strtoull(rest, &rest, 16), end = strtoull(rest + 1, &rest, 16);
    if (start >= first + range->size)
      break;
    found = end > first && rest[2] != 'w';
  }
  free(line);
  fclose(mappings);
  return found;
}

static void add_range(Range range) {
  int device = braid__driver_enter();
  const Vendor *vendor = braid__driver.vendor;
  unsigned flags = HOST_PORTABLE | HOST_MAPPED;
  if (vendor->read_only_flag && is_read_only(&range))
    flags |= vendor->read_only_flag(device);
  BRAID_CALL(braid__driver.register_host, range.start, range.size, flags);
  Range *kept = braid__runtime_allocate(sizeof *kept);
  *kept = range;
  pthread_mutex_lock(&lock);
  kept->next = ranges;
  ranges = kept;
  pthread_mutex_unlock(&lock);
}

void mgpuMemHostRegister(void *memory, uint64_t size) {
  add_range((Range){.start = memory, .size = size});
}

void mgpuMemHostUnregister(void *memory) {
  pthread_mutex_lock(&lock);
  Range **link = &ranges;
  while (*link && (*link)->start != memory)
    link = &(*link)->next;
  Range *range = *link;
  if (range)
    *link = range->next;
  pthread_mutex_unlock(&lock);
  free(range);
  braid__free_tensor_maps(memory);
  braid__driver_enter();
  BRAID_CALL(braid__driver.unregister_host, memory);
}

/* From the memref's lowest element to the end of its highest, whatever the strides. */
static Range range_of(int64_t rank, const BraidMemRef *memref, int64_t element_size) {
  int64_t lowest = memref->offset, highest = memref->offset;
  for (int64_t i = 0; i < rank; i++) {
    if (memref->shape[i] == 0)
      return (Range){0};
    int64_t reach = (memref->shape[i] - 1) * memref->shape[rank + i];
    *(reach < 0 ? &lowest : &highest) += reach;
  }
  return (Range){.start = memref->aligned + lowest * element_size,
                 .size = (uint64_t)((highest - lowest + 1) * element_size),
                 .allocated = memref->allocated,
                 .aligned = memref->aligned,
                 .element_size = element_size};
}

void mgpuMemHostRegisterMemRef(int64_t rank, const BraidMemRef *memref, int64_t element_size) {
  Range range = range_of(rank, memref, element_size);
  if (range.size > 0)
    add_range(range);
}

void mgpuMemHostUnregisterMemRef(int64_t rank, const BraidMemRef *memref, int64_t element_size) {
  Range range = range_of(rank, memref, element_size);
  if (range.size > 0)
    mgpuMemHostUnregister(range.start);
}

static bool holds(const Range *range, uintptr_t address) {
  return address - (uintptr_t)range->start < range->size;
}

/* From worst to best. Several views of one buffer may be registered apart. They have the same
 * pointers, and only the offset tells which is meant. */
typedef enum Fit { FIT_NONE, FIT_BUFFER, FIT_POINTER, FIT_FIRST_ELEMENT } Fit;

static Fit fit_of(const Range *range, const char *pointer, int64_t offset) {
  bool is_of_buffer = pointer == range->aligned || pointer == range->allocated;
  uintptr_t first = (uintptr_t)range->aligned + (uintptr_t)offset * (uintptr_t)range->element_size;
  if (is_of_buffer && holds(range, first))
    return FIT_FIRST_ELEMENT;
  if (holds(range, (uintptr_t)pointer))
    return FIT_POINTER;
  return is_of_buffer ? FIT_BUFFER : FIT_NONE;
}

char *braid__registered_start(const void *pointer, int64_t offset) {
  char *start = NULL;
  Fit best = FIT_NONE;
  pthread_mutex_lock(&lock);
  for (const Range *range = ranges; pointer && range; range = range->next) {
    Fit fit = fit_of(range, pointer, offset);
    if (fit > best) {
      best = fit;
      start = range->start;
    }
  }
  pthread_mutex_unlock(&lock);
  return start;
}

void *braid_gpu_runtime_device_pointer(void *pointer, int64_t offset) {
  char *start = braid__registered_start(pointer, offset);
  if (!start)
    return pointer;
  Address mapped = NULL;
  braid__driver_enter();
  BRAID_CALL(braid__driver.map_host, &mapped, start, 0);
  return (void *)((uintptr_t)mapped + ((uintptr_t)pointer - (uintptr_t)start));
}

static BraidMemRef1d device_memref(void *aligned, int64_t offset, int64_t size, int64_t stride) {
  void *mapped = braid_gpu_runtime_device_pointer(aligned, offset);
  return (BraidMemRef1d){mapped, mapped, offset, size, stride};
}

BraidMemRef1d mgpuMemGetDeviceMemRef1dFloat(float *allocated, float *aligned, int64_t offset,
                                            int64_t size, int64_t stride) {
  (void)allocated;
  return device_memref(aligned, offset, size, stride);
}

BraidMemRef1d mgpuMemGetDeviceMemRef1dInt32(int32_t *allocated, int32_t *aligned, int64_t offset,
                                            int64_t size, int64_t stride) {
  (void)allocated;
  return device_memref(aligned, offset, size, stride);
}
