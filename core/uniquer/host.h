/* What the uniquer needs of LLVM and MLIR. It is linked into programs, where the internal names of
 * libbraid.so are out of reach, so it allocates as they do. */
#ifndef BRAID_UNIQUER_HOST_H
#define BRAID_UNIQUER_HOST_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Zeroed, and aligned to 64 bytes. A failure goes to the handler of `new`. */
__attribute__((returns_nonnull)) void *braid__uniquer_allocate(size_t size);
void braid__uniquer_free(void *memory);

/* A StorageUniquer::StorageAllocator, for one thread at a time. */
typedef struct Arena Arena;
Arena *braid__arena_create(void);
void braid__arena_destroy(Arena *arena);

void braid__create_and_destroy_a_context(void);

#ifdef __cplusplus
}
#endif
#endif
