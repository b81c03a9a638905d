/* Passing over text sixteen bytes at a time. */
#ifndef BRAID_TEXT_SIMD_H
#define BRAID_TEXT_SIMD_H

#include <stdbool.h>
#include <stddef.h>

typedef struct Depth {
  long brackets; /* the open (, [ and { */
  size_t line;
} Depth;

/* Skips each whole block that has no quote and no slash, and in which the brackets stay above
 * `ceiling`. Keeps `*depth` current, and returns the first byte that it did not skip. */
const char *braid__skip_deep_blocks(const char *at, const char *end, long ceiling, Depth *depth);

/* Whether at most `limit` bytes are (, [, { or <. It may say no for a few fewer. */
bool braid__has_few_openers(const char *at, const char *end, size_t limit);

/* As memmem, and several times as fast for a short word that is not empty. */
const char *braid__find_word(const char *at, const char *end, const char *word, size_t length);

#endif
