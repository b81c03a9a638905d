/* Reading a public structure that an older header may have declared shorter.
 *
 * A function that takes such a structure has a twin, `NAME_sized`, whose last argument is the size
 * of the caller's structure, and the header turns each call of NAME into a call of the twin. NAME
 * itself stays exported for programs that were built with release 0.1, and passes that release's
 * size; each part keeps those in release_0_1.c. A function that is newer has only the twin.
 *
 * Fields are added at the end. The first that a release adds must be as wide as a pointer, so that
 * it does not lie in an older caller's padding, which may hold anything. */
#ifndef BRAID_SUPPORT_SIZED_H
#define BRAID_SUPPORT_SIZED_H

#include "support/memory.h"

#include <string.h>

/* The size of a structure that ends with `field`. */
#define BRAID_SIZE_THROUGH(Type, field) \
  (offsetof(Type, field) + sizeof(__typeof__(((Type *)0)->field)))

static inline void *braid__copy_sized(void *to, size_t to_size, const void *from,
                                      size_t from_size) {
  return from ? memcpy(to, from, BRAID_MIN(to_size, from_size)) : to;
}

/* The value of `*given`, with zero in each field that lies beyond `size`. Null is all zero. */
#define BRAID_READ_SIZED(Type, given, size) \
  (*(Type *)braid__copy_sized(&(Type){0}, sizeof(Type), given, size))

/* `given`, which is not null, if it is whole. Otherwise a copy that lasts to the end of the block.
 */
#define BRAID_VIEW_SIZED(Type, given, size) \
  (BRAID_LIKELY((size) >= sizeof(Type)) ? (given) : (Type *)memcpy(&(Type){0}, given, size))

#endif
