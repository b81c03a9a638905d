/* Tensor maps, which tell Hopper's copy engine how to move tiles of a tensor. */
#include "tensor_maps.h"

#include "driver.h"
#include "host_memory.h"

#include <inttypes.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_RANK = 5, MAX_BOX = 256 };

void mgpuTensorMapEncodeTiled(void *map, uint32_t type, uint32_t rank, void *start,
                              const uint64_t *sizes, const uint64_t *strides, const uint32_t *box,
                              const uint32_t *steps, uint32_t interleave, uint32_t swizzle,
                              uint32_t promotion, uint32_t padding) {
  braid__driver_enter();
  const Vendor *vendor = braid__driver.vendor;
  if (!vendor->encode_tensor_map)
    braid__runtime_fail("%s has no tensor maps", vendor->name);
  vendor->encode_tensor_map(map, &(Tiling){type, rank, braid_gpu_runtime_device_pointer(start, 0),
                                           sizes, strides, box, steps, interleave, swizzle,
                                           promotion, padding});
}

/* MLIR has no op that frees a map, so a map goes with the buffer that holds its tensor. Until then
 * equal maps share one copy, so that a loop does not fill the device. */
typedef struct Upload {
  uintptr_t buffer;
  int device;
  char bytes[sizeof(TensorMapBytes)];
  Address copy;
} Upload;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *uploads; /* a search tree, in which those of one buffer are neighbours */

static int compare_buffers(const void *left, const void *right) {
  const Upload *a = left, *b = right;
  return (a->buffer > b->buffer) - (a->buffer < b->buffer);
}

static int compare_uploads(const void *left, const void *right) {
  const Upload *a = left, *b = right;
  if (a->buffer != b->buffer)
    return compare_buffers(a, b);
  return a->device != b->device ? a->device - b->device
                                : memcmp(a->bytes, b->bytes, sizeof a->bytes);
}

static Address copy_to_device(const TensorMapBytes *map) {
  Stream stream = mgpuStreamCreate();
  Address copy = mgpuMemAlloc(sizeof *map, stream, false);
  mgpuMemcpy(copy, map, sizeof *map, stream);
  mgpuStreamSynchronize(stream);
  mgpuStreamDestroy(stream);
  return copy;
}

static Address upload(const TensorMapBytes *map, const void *buffer) {
  Upload *fresh = braid__runtime_allocate(sizeof *fresh);
  fresh->buffer = (uintptr_t)buffer;
  memcpy(fresh->bytes, map->bytes, sizeof fresh->bytes);
  fresh->device = braid__driver_require(BRAID_GPU_ANY);
  pthread_mutex_lock(&lock);
  Upload **node = (Upload **)tsearch(fresh, &uploads, compare_uploads);
  if (!node)
    braid__runtime_fail("out of memory");
  Upload *kept = *node;
  if (kept == fresh)
    kept->copy = copy_to_device(map);
  else
    free(fresh);
  Address copy = kept->copy;
  pthread_mutex_unlock(&lock);
  return copy;
}

/* Removes any one upload of the buffer from the tree, and returns it; or null. */
static Upload *take_upload(const void *buffer) {
  pthread_mutex_lock(&lock);
  Upload **node =
      (Upload **)tfind(&(Upload){.buffer = (uintptr_t)buffer}, &uploads, compare_buffers);
  Upload *taken = node ? *node : NULL;
  if (taken)
    tdelete(taken, &uploads, compare_uploads);
  pthread_mutex_unlock(&lock);
  return taken;
}

void braid__free_tensor_maps(const void *buffer) {
  for (Upload *taken; (taken = take_upload(buffer)); free(taken)) {
    braid__driver_use(taken->device);
    BRAID_CALL(braid__driver.release, taken->copy);
  }
}

static int64_t element_size_of(uint32_t type) {
#define ELEMENT_SIZE(value, bytes, name) [value] = bytes,
  static const int64_t sizes[] = {BRAID_TENSOR_ELEMENTS(ELEMENT_SIZE)};
  if (type >= sizeof sizes / sizeof *sizes)
    braid__runtime_fail("a memref's tensor map cannot have elements of type %" PRIu32, type);
  return sizes[type];
}

/* The driver counts dimensions from the innermost, and takes the others' strides in bytes. */
void *mgpuTensorMapEncodeTiledMemref(int64_t rank, const BraidMemRef *memref, uint32_t type,
                                     uint32_t interleave, uint32_t swizzle, uint32_t promotion,
                                     uint32_t padding, const int64_t *box) {
  if (rank < 1 || rank > MAX_RANK)
    braid__runtime_fail("a tensor map needs 1 to %d dimensions, not %" PRId64, MAX_RANK, rank);
  const int64_t element_size = element_size_of(type), *memref_strides = memref->shape + rank;
  if (memref_strides[rank - 1] != 1)
    braid__runtime_fail("a tensor map needs a last stride of 1, not %" PRId64,
                        memref_strides[rank - 1]);
  uint64_t sizes[MAX_RANK] = {0}, strides[MAX_RANK] = {0};
  uint32_t tile[MAX_RANK] = {0}, steps[MAX_RANK] = {0};
  for (int64_t inner = 0, outer = rank - 1; outer >= 0; inner++, outer--) {
    if (box[outer] < 1 || box[outer] > MAX_BOX)
      braid__runtime_fail("a tensor map's box needs sizes of 1 to %d, not %" PRId64, MAX_BOX,
                          box[outer]);
    sizes[inner] = (uint64_t)memref->shape[outer];
    strides[inner] = outer > 0 ? (uint64_t)(memref_strides[outer - 1] * element_size) : 0;
    tile[inner] = (uint32_t)box[outer];
    steps[inner] = 1;
  }
  TensorMapBytes map = {0};
  char *start = memref->aligned + memref->offset * element_size;
  mgpuTensorMapEncodeTiled(&map, type, (uint32_t)rank, start, sizes, strides, tile, steps,
                           interleave, swizzle, promotion, padding);
  const char *registered = braid__registered_start(start, 0);
  return upload(&map, registered ? registered : memref->allocated);
}
