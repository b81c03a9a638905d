/* Writing JSON at the end of a Text.
 *
 * Each function that adds a value first adds a comma, unless the value is the first of its object
 * or array, and then `key`, unless that is null. Keys and words need no escaping. The writer has no
 * state but the last byte of the text, and allocates only if the text lacks room; so a signal
 * handler may use it. What the trace calls for every event is inline. */
#ifndef BRAID_SUPPORT_JSON_WRITER_H
#define BRAID_SUPPORT_JSON_WRITER_H

#include "support/text.h"

#include <stdbool.h>

#define BRAID_JSON_INLINE static inline __attribute__((always_inline))

/* Adds `word` between quotes, after a comma if it `has_comma`, and before a colon if it `is_key`.
 * A word is too short to be worth measuring and then copying, unless the compiler measures it. */
BRAID_JSON_INLINE void braid__json_quote(Text *text, bool has_comma, const char *word,
                                         bool is_key) {
  enum { SHORT = 32, PUNCTUATION = 4 };
  bool is_literal = __builtin_constant_p(__builtin_strlen(word));
  size_t length = is_literal ? __builtin_strlen(word) : 0;
  char *out = braid__text_reserve(text, (is_literal ? length : SHORT) + PUNCTUATION);
  *out = ',';
  out += has_comma;
  *out++ = '"';
  if (is_literal)
    memcpy(out, word, length);
  for (char byte; !is_literal && length < SHORT && (byte = word[length]); length++)
    out[length] = byte;
  out += length;
  if (BRAID_UNLIKELY(!is_literal && length == SHORT)) {
    text->length = (size_t)(out - text->data);
    braid__text_puts(text, word + length);
    out = braid__text_reserve(text, PUNCTUATION);
  }
  out[0] = '"';
  out[1] = ':';
  text->length = (size_t)(out + 1 + is_key - text->data);
}

BRAID_JSON_INLINE bool braid__json_needs_comma(const Text *text) {
  if (text->length == 0)
    return false;
  char last = text->data[text->length - 1];
  return last != '{' && last != '[' && last > ' ';
}

/* Adds a comma and a key without looking back, for a member that is known not to be the first. A
 * bare value must follow. */
BRAID_JSON_INLINE void braid__json_add_later_key(Text *text, const char *key) {
  braid__json_quote(text, true, key, true);
}

/* What comes before a value. */
BRAID_JSON_INLINE void braid__json_add_key(Text *text, const char *key) {
  bool has_comma = braid__json_needs_comma(text);
  if (key)
    braid__json_quote(text, has_comma, key, true);
  else
    braid__text_add(text, ",", has_comma);
}

/* `bracket` is '{' or '[' to begin a value, and '}' or ']' to end it. */
BRAID_JSON_INLINE void braid__json_begin(Text *text, const char *key, char bracket) {
  braid__json_add_key(text, key);
  braid__text_add(text, &bracket, 1);
}

BRAID_JSON_INLINE void braid__json_end(Text *text, char bracket) {
  braid__text_add(text, &bracket, 1);
}

/* Puts the next value on a new line. */
void braid__json_new_line(Text *text, unsigned indent);

/* Adds `bytes` as a string that is bare: it has no comma or key. Bytes that are not UTF-8 become
 * U+FFFD. */
void braid__json_escape(Text *text, const char *bytes, size_t length);

BRAID_JSON_INLINE void braid__json_add_bytes(Text *text, const char *key, const char *bytes,
                                             size_t length) {
  braid__json_add_key(text, key);
  braid__json_escape(text, bytes, length);
}

static inline void braid__json_add_string(Text *text, const char *key, const char *string) {
  braid__json_add_bytes(text, key, string, strlen(string));
}

BRAID_JSON_INLINE void braid__json_add_word(Text *text, const char *key, const char *word) {
  braid__json_add_key(text, key);
  braid__json_quote(text, false, word, false);
}

BRAID_JSON_INLINE void braid__json_add_unsigned(Text *text, const char *key, uint64_t value) {
  braid__json_add_key(text, key);
  braid__text_add_decimal(text, value);
}

BRAID_JSON_INLINE void braid__json_add_signed(Text *text, const char *key, int64_t value) {
  braid__json_add_key(text, key);
  braid__text_add(text, "-", value < 0);
  braid__text_add_decimal(text, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

/* Adds `value` / 1000, exactly, as a bare value. */
BRAID_JSON_INLINE void braid__json_thousandths(Text *text, uint64_t value) {
  braid__text_add_decimal(text, value / 1000);
  unsigned rest = (unsigned)(value % 1000);
  char fraction[] = {'.', (char)('0' + rest / 100), (char)('0' + rest / 10 % 10),
                     (char)('0' + rest % 10)};
  braid__text_add(text, fraction, sizeof fraction);
}

/* The first keeps 15 significant digits, and the second `decimals` after the point. */
void braid__json_add_number(Text *text, const char *key, double value);
void braid__json_add_rounded(Text *text, const char *key, double value, int decimals);

void braid__json_add_bool(Text *text, const char *key, bool value);

#endif
