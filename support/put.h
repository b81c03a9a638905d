/* Writing short pieces of text where there is known to be room. Each function returns the end of
 * what it wrote. A trace has a dozen pieces for every pass that runs, so all are inline;
 * printf would be several times slower, and is not safe in a signal handler. */
#ifndef BRAID_SUPPORT_PUT_H
#define BRAID_SUPPORT_PUT_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { BRAID_MAX_DIGITS = 20, BRAID_WIDEST_ESCAPE = 6 };

#define BRAID_PUT_INLINE static inline __attribute__((always_inline))

BRAID_PUT_INLINE char *braid__put(char *out, const char *string) {
  return mempcpy(out, string, strlen(string));
}

extern const char braid__digit_pairs[];

BRAID_PUT_INLINE char *braid__put_decimal(char *out, uint64_t value) {
  size_t count = 1;
  for (uint64_t limit = 10; count < BRAID_MAX_DIGITS && value >= limit; limit *= 10)
    count++;
  char *next = out + count;
  for (; value >= 10; value /= 100)
    memcpy(next -= 2, &braid__digit_pairs[2 * (value % 100)], 2);
  if (next > out)
    *out = (char)('0' + value);
  return out + count;
}

/* Writes `value` / 1000, exactly. */
BRAID_PUT_INLINE char *braid__put_thousandths(char *out, uint64_t value) {
  uint64_t rest = value % 1000;
  out = braid__put_decimal(out, value / 1000);
  out[0] = '.';
  out[1] = (char)('0' + rest / 100);
  memcpy(out + 2, &braid__digit_pairs[2 * (rest % 100)], 2);
  return out + 4;
}

/* Whether any of eight bytes is a control character, a quote, a backslash or beyond ASCII. A byte
 * below a bound borrows when that is subtracted, which sets its high bit. */
BRAID_PUT_INLINE bool braid__needs_escaping(uint64_t bytes) {
  const uint64_t ones = 0x0101010101010101;
  return (bytes | (bytes - ' ' * ones) | ((bytes ^ '"' * ones) - ones) |
          ((bytes ^ '\\' * ones) - ones)) &
         0x80 * ones;
}

/* Copies the first and the last `width` bytes, which may overlap, and says if they are plain. */
BRAID_PUT_INLINE bool braid__copy_ends(char *out, const char *bytes, size_t length, size_t width) {
  uint64_t first = 0x2020202020202020, last = first; /* spaces, where the width leaves room */
  memcpy(&first, bytes, width);
  memcpy(&last, bytes + length - width, width);
  memcpy(out, &first, width);
  memcpy(out + length - width, &last, width);
  return !braid__needs_escaping(first) && !braid__needs_escaping(last);
}

char *braid__put_escaped(char *out, const char *bytes, size_t length);

/* Writes a string of JSON, with its quotes. Bytes that are not UTF-8 become U+FFFD. A byte may need
 * BRAID_WIDEST_ESCAPE of room. */
BRAID_PUT_INLINE char *braid__put_quoted(char *out, const char *bytes, size_t length) {
  *out++ = '"';
  bool is_done = length > 16   ? false
                 : length >= 8 ? braid__copy_ends(out, bytes, length, 8)
                 : length >= 4 ? braid__copy_ends(out, bytes, length, 4)
                               : length >= 2 && braid__copy_ends(out, bytes, length, 2);
  out = is_done ? out + length : braid__put_escaped(out, bytes, length);
  *out = '"';
  return out + 1;
}

#endif
