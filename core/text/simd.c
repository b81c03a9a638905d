#include "text/simd.h"

#include "support/memory.h"

#include <stdint.h>
#include <string.h>

enum { WIDTH = 16 };

/* A comparison gives -1 in each byte for which it holds. */
typedef signed char Block __attribute__((vector_size(WIDTH)));
typedef uint64_t Halves __attribute__((vector_size(WIDTH)));

#define SHIFT_UP(block, by)                                                                 \
  __builtin_shufflevector((Block){0}, block, 16 - (by), 17 - (by), 18 - (by), 19 - (by),    \
                          20 - (by), 21 - (by), 22 - (by), 23 - (by), 24 - (by), 25 - (by), \
                          26 - (by), 27 - (by), 28 - (by), 29 - (by), 30 - (by), 31 - (by))

/* Each byte becomes the sum of those up to it. */
static Block running_sums(Block block) {
  block += SHIFT_UP(block, 1);
  block += SHIFT_UP(block, 2);
  block += SHIFT_UP(block, 4);
  return block + SHIFT_UP(block, 8);
}

static bool any(Block matches) { return ((Halves)matches)[0] | ((Halves)matches)[1]; }

/* Multiplying adds all of a word's bytes into its highest. */
static size_t count(Block matches) {
  Halves ones = (Halves)-matches;
  return (ones[0] + ones[1]) * 0x0101010101010101u >> 56;
}

const char *braid__skip_deep_blocks(const char *at, const char *end, long ceiling, Depth *depth) {
  Depth reached = *depth;
  for (; reached.brackets > ceiling && end - at >= WIDTH; at += WIDTH) {
    Block bytes;
    memcpy(&bytes, at, WIDTH);
    Block opens = (bytes == '(') | (bytes == '[') | (bytes == '{');
    Block closes = (bytes == ')') | (bytes == ']') | (bytes == '}');
    Block falls = running_sums(opens - closes);
    signed char room = (signed char)BRAID_MIN(reached.brackets - ceiling, WIDTH + 1);
    if (any((falls >= room) | (bytes == '"') | (bytes == '/')))
      break;
    reached.brackets -= falls[WIDTH - 1];
    reached.line += count(bytes == '\n');
  }
  *depth = reached;
  return at;
}

bool braid__has_few_openers(const char *at, const char *end, size_t limit) {
  size_t found = (size_t)(end - at) % WIDTH;
  for (; found <= limit && end - at >= WIDTH; at += WIDTH) {
    Block bytes;
    memcpy(&bytes, at, WIDTH);
    found += count((bytes == '(') | (bytes == '[') | (bytes == '{') | (bytes == '<'));
  }
  return found <= limit;
}

const char *braid__find_word(const char *at, const char *end, const char *word, size_t length) {
  for (; (size_t)(end - at) >= length - 1 + WIDTH; at += WIDTH) {
    Block firsts, lasts;
    memcpy(&firsts, at, WIDTH);
    memcpy(&lasts, at + length - 1, WIDTH);
    if (!any((firsts == (signed char)word[0]) & (lasts == (signed char)word[length - 1])))
      continue;
    for (const char *start = at; start < at + WIDTH; start++)
      if (*start == word[0] && memcmp(start, word, length) == 0)
        return start;
  }
  return memmem(at, (size_t)(end - at), word, length);
}
