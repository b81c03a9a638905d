/* A mock of both vendors' drivers. It runs no kernel and moves no data, so nothing that a program
 * computes under it means anything.
 *
 * It logs each call to standard error, and ends the process with status 99 at a misuse: a call out
 * of order or with no current device, a handle that is dead or of another device, an object for
 * another chip or driver or without the kernel, an empty launch, an argument that points at no
 * memory of the device, a tensor map that breaks a rule in cuda.h, memory that two streams touch in
 * no order, a limit on shared memory that is lowered, read-only memory that is registered as
 * writable or is written, or anything left over at exit.
 *
 * Wherever the vendors allow a driver to be strict, it is. Each thread has its own current device,
 * and at first none. A device sees registered host memory at another address than the host does.
 *
 * MOCK_DEVICES, MOCK_CHIP and MOCK_CUDA_VERSION say what it has, and MOCK_FAIL is the CUDA name of
 * a call that is to fail. With MOCK_HOST_PAGE_TABLES=1 a device neither needs nor takes CUDA's flag
 * for read-only memory. */
#ifndef BRAID_TESTS_MOCK_H
#define BRAID_TESTS_MOCK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MOCK_MAX_PARAMETERS = 64, MOCK_OUT_OF_MEMORY = 2, MOCK_NO_DEVICE = 100 };

#define REQUIRE(condition, ...) ((condition) ? (void)0 : mock_reject(__VA_ARGS__))
__attribute__((format(printf, 1, 2))) _Noreturn void mock_reject(const char *format, ...);

/* The body of a driver's function, which runs under one lock. */
#define MOCK(action)              \
  if (mock_should_fail(__func__)) \
    return MOCK_OUT_OF_MEMORY;    \
  mock_lock();                    \
  action;                         \
  mock_unlock();                  \
  return 0
bool mock_should_fail(const char *call);
void mock_lock(void);
void mock_unlock(void);

/* mock_objects.c */

typedef struct Object {
  enum { OBJECT_PTX, OBJECT_CUBIN, OBJECT_HSACO } kind;
  const char *form; /* for the log */
  const char *bytes;
  size_t size;
} Object;

/* Each rejects what is not valid. The second gives each parameter's size, and returns how many. */
Object mock_read_object(const void *image, const char *chip);
size_t mock_read_kernel(const Object *object, const char *name, size_t sizes[MOCK_MAX_PARAMETERS]);

/* mock_device.c */

enum { MOCK_NO_CONTEXT = -1 };

int mock_init(const char *vendor, const char *default_chip, unsigned flags);
int mock_count_devices(void);
bool mock_has_read_only_flag(void);
int mock_cuda_version(void);
const char *mock_chip(int device);
void mock_use_device(int device);

/* mock_kernels.c */

typedef struct MockLaunch {
  void *function;
  unsigned grid[3], block[3], cluster[3], shared_bytes;
  void *stream;
  void **arguments, **extra;
} MockLaunch;

void *mock_load(const void *image);
void mock_unload(void *module);
void *mock_get_function(void *module, const char *name);
int mock_allowed_shared(void *function);
void mock_allow_shared(void *function, int bytes);
void mock_launch(const MockLaunch *launch);

/* mock_streams.c */

void *mock_create_stream(void);
void *mock_create_event(void);
void mock_destroy_stream(void *stream);
void mock_destroy_event(void *event);
void mock_await_stream(void *stream);
void mock_await_event(void *event);
void mock_record(void *event, void *stream);
void mock_order_after(void *stream, void *event);

/* mock_memory.c */

void *mock_allocate(size_t size, bool is_shared);
void mock_free(void *memory);
void mock_register(void *memory, size_t size, bool is_portable, bool is_mapped, bool is_read_only);
bool mock_host_can_write(void *memory, size_t size);
void *mock_map(void *memory);
void mock_unregister(void *memory);
void mock_copy(void *to, const void *from, size_t size, void *stream);
void mock_fill(void *to, unsigned value, size_t width, size_t count, void *stream);

/* mock_tensor_maps.c */

typedef struct MockTiling {
  unsigned type, rank;
  const char *start;
  const uint64_t *sizes, *strides;
  const uint32_t *box, *steps;
  unsigned interleave, swizzle, promotion, padding;
} MockTiling;

void mock_encode_tensor_map(void *map, const MockTiling *tiling);

#endif
