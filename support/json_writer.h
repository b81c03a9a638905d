/* Writing JSON at the end of a Text.
 *
 * Each function that adds a value first adds a comma, unless the value is the first of its object
 * or array, and then `key`, unless that is null. Keys and words need no escaping. The writer has no
 * state but the last byte of the text, and allocates only if the text lacks room; so a signal
 * handler may use it, as it could not use yajl's. */
#ifndef BRAID_SUPPORT_JSON_WRITER_H
#define BRAID_SUPPORT_JSON_WRITER_H

#include "support/text.h"

#include <stdbool.h>

/* Adds `word` between quotes, after a comma if it `has_comma`, and before a colon if it `is_key`.
 */
static inline void braid__json_quote(Text *text, bool has_comma, const char *word, bool is_key) {
  braid__text_add(text, ",", has_comma);
  braid__text_puts(text, "\"");
  braid__text_puts(text, word);
  braid__text_add(text, "\":", 1 + is_key);
}

static inline bool braid__json_needs_comma(const Text *text) {
  if (text->length == 0)
    return false;
  char last = text->data[text->length - 1];
  return last != '{' && last != '[' && last > ' ';
}

/* What comes before a value. */
static inline void braid__json_add_key(Text *text, const char *key) {
  bool has_comma = braid__json_needs_comma(text);
  if (key)
    braid__json_quote(text, has_comma, key, true);
  else
    braid__text_add(text, ",", has_comma);
}

/* `bracket` is '{' or '[' to begin a value, and '}' or ']' to end it. */
static inline void braid__json_begin(Text *text, const char *key, char bracket) {
  braid__json_add_key(text, key);
  braid__text_add(text, &bracket, 1);
}

static inline void braid__json_end(Text *text, char bracket) { braid__text_add(text, &bracket, 1); }

/* Puts the next value on a new line. */
void braid__json_new_line(Text *text, unsigned indent);

/* Adds `bytes` as a string that is bare: it has no comma or key. Bytes that are not UTF-8 become
 * U+FFFD. */
void braid__json_escape(Text *text, const char *bytes, size_t length);

static inline void braid__json_add_bytes(Text *text, const char *key, const char *bytes,
                                         size_t length) {
  braid__json_add_key(text, key);
  braid__json_escape(text, bytes, length);
}

static inline void braid__json_add_string(Text *text, const char *key, const char *string) {
  braid__json_add_bytes(text, key, string, strlen(string));
}

static inline void braid__json_add_word(Text *text, const char *key, const char *word) {
  braid__json_add_key(text, key);
  braid__json_quote(text, false, word, false);
}

static inline void braid__json_add_unsigned(Text *text, const char *key, uint64_t value) {
  braid__json_add_key(text, key);
  braid__text_add_decimal(text, value);
}

static inline void braid__json_add_signed(Text *text, const char *key, int64_t value) {
  braid__json_add_key(text, key);
  braid__text_add(text, "-", value < 0);
  braid__text_add_decimal(text, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

/* The first keeps 15 significant digits, and the second `decimals` after the point. */
void braid__json_add_number(Text *text, const char *key, double value);
void braid__json_add_rounded(Text *text, const char *key, double value, int decimals);

void braid__json_add_bool(Text *text, const char *key, bool value);

#endif
