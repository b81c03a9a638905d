/* Allocation that cannot fail, and growable arrays. */
#ifndef BRAID_SUPPORT_MEMORY_H
#define BRAID_SUPPORT_MEMORY_H

#include <assert.h>
#include <stddef.h>
#include <stdlib.h>

/* Data that different threads write is kept this far apart: two lines, as prefetchers pair them. */
#define BRAID_CACHE_LINE 128

#define BRAID_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define BRAID_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define BRAID_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define BRAID_MIN(a, b) ((a) < (b) ? (a) : (b))
#define BRAID_MAX(a, b) ((a) > (b) ? (a) : (b))
/* The result of a qsort comparison: -1, 0 or 1. */
#define BRAID_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
/* What `pointer` points to, or all zero if it is null. */
#define BRAID_OR_ZERO(pointer) ((pointer) ? *(pointer) : (__typeof__(*(pointer))){0})

/* Fast thread-local storage, also inside a shared library. */
#define BRAID_THREAD_LOCAL __attribute__((tls_model("initial-exec"))) _Thread_local

/* Reports a broken invariant and aborts. */
_Noreturn void braid__fatal(const char *message);

/* Runs the cleanups, says so, and exits with status 1. */
_Noreturn void braid__out_of_memory(void);

/* These return memory for free(), zeroed except where resized. On failure they end the process
 * with a message. */
__attribute__((returns_nonnull)) void *braid__allocate(size_t count, size_t size);
__attribute__((returns_nonnull)) void *braid__allocate_aligned(size_t count, size_t size);
__attribute__((returns_nonnull)) void *braid__resize(void *memory, size_t count, size_t size);
__attribute__((returns_nonnull)) char *braid__copy_string(const char *text, size_t length);

#define BRAID_NEW(Type) ((Type *)braid__allocate(1, sizeof(Type)))
#define BRAID_NEW_ARRAY(Type, count) ((Type *)braid__allocate(count, sizeof(Type)))
#define BRAID_NEW_ALIGNED(Type, count) ((Type *)braid__allocate_aligned(count, sizeof(Type)))

/* A growable array. Zero is empty; release it with free(array.items). */
#define BRAID_ARRAY(Type) \
  struct {                \
    Type *items;          \
    size_t count;         \
    size_t capacity;      \
  }

static inline void *braid__make_room(void *items, size_t count, size_t *capacity, size_t size) {
  if (BRAID_LIKELY(items && count < *capacity))
    return items;
  *capacity = count ? 2 * count : 4;
  return braid__resize(items, *capacity, size);
}

#define BRAID_PUSH(array, ...)                                                           \
  do {                                                                                   \
    (array).items = (__typeof__((array).items))braid__make_room(                         \
        (void *)(array).items, (array).count, &(array).capacity, sizeof *(array).items); \
    (array).items[(array).count] = (__VA_ARGS__);                                        \
    (array).count++;                                                                     \
  } while (0)

/* Points `item` at each element in turn. The array must not grow meanwhile. */
#define BRAID_EACH(item, array)                          \
  for (__typeof__(&*(array).items) item = (array).items; \
       item && item != (array).items + (array).count; item++)

#define BRAID_SORT(array, compare)                                                 \
  do {                                                                             \
    if ((array).count > 1)                                                         \
      qsort((void *)(array).items, (array).count, sizeof *(array).items, compare); \
  } while (0)

#endif
