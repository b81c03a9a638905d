/* A mock of both vendors' drivers, for one thread. It runs no kernel and moves no data, so nothing
 * that a program computes under it means anything.
 *
 * It logs each call to standard error, and ends the process with status 99 at a misuse: a call out
 * of order, a dead handle, an object for another chip or without the kernel, an argument that
 * points at no device memory, memory that two streams touch in no order, or anything left over at
 * exit.
 *
 * MOCK_DEVICES and MOCK_CHIP say what it has, and MOCK_FAIL is the CUDA name of a call that is to
 * fail. */
#ifndef BRAID_TESTS_MOCK_H
#define BRAID_TESTS_MOCK_H

#include <stdbool.h>
#include <stddef.h>

enum { MOCK_MAX_PARAMETERS = 64, MOCK_OUT_OF_MEMORY = 2, MOCK_NO_DEVICE = 100 };

#define REQUIRE(condition, ...) ((condition) ? (void)0 : mock_reject(__VA_ARGS__))
__attribute__((format(printf, 1, 2))) _Noreturn void mock_reject(const char *format, ...);

/* The body of a driver's function. */
#define MOCK(action)              \
  if (mock_should_fail(__func__)) \
    return MOCK_OUT_OF_MEMORY;    \
  action;                         \
  return 0
bool mock_should_fail(const char *call);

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

typedef struct MockLaunch {
  void *function;
  unsigned grid[3], block[3], cluster[3], shared_bytes;
  void *stream;
  void **arguments, **extra;
} MockLaunch;

int mock_init(const char *vendor, const char *default_chip, unsigned flags);
int mock_count_devices(void);
const char *mock_chip(int device);
void mock_use_device(int device);
void *mock_load(const void *image);
void mock_unload(void *module);
void *mock_get_function(void *module, const char *name);
void mock_allow_shared(void *function, int bytes);
void mock_launch(const MockLaunch *launch);
void *mock_create_stream(void);
void *mock_create_event(void);
void mock_destroy_stream(void *stream);
void mock_destroy_event(void *event);
void mock_await_stream(void *stream);
void mock_await_event(void *event);
void mock_record(void *event, void *stream);
void mock_order_after(void *stream, void *event);
void *mock_allocate(size_t size, bool is_shared);
void mock_free(void *memory);
void mock_register(void *memory, size_t size);
void mock_unregister(void *memory);
void mock_copy(void *to, const void *from, size_t size, void *stream);
void mock_fill(void *to, unsigned value, size_t width, size_t count, void *stream);

#endif
