/* A growable byte string. Zero is empty; release it with free(text.data). */
#ifndef BRAID_SUPPORT_TEXT_H
#define BRAID_SUPPORT_TEXT_H

#include "support/memory.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct Text {
  char *data;
  size_t length, capacity;
} Text;

void braid__text_grow(Text *text, size_t extra);

/* Returns room for `extra` more bytes and a terminator, without changing the length. */
static inline char *braid__text_reserve(Text *text, size_t extra) {
  if (BRAID_UNLIKELY(!text->data || text->capacity - text->length <= extra))
    braid__text_grow(text, extra);
  return text->data + text->length;
}

static inline void braid__text_add(Text *text, const char *bytes, size_t length) {
  if (length == 0)
    return;
  memcpy(braid__text_reserve(text, length), bytes, length);
  text->length += length;
}

static inline void braid__text_puts(Text *text, const char *string) {
  braid__text_add(text, string, strlen(string));
}

/* Terminates the text and returns it. */
static inline char *braid__text_string(Text *text) {
  *braid__text_reserve(text, 0) = '\0';
  return text->data;
}

__attribute__((format(printf, 2, 3))) void braid__text_printf(Text *text, const char *format, ...);
__attribute__((format(printf, 2, 0))) void braid__text_vprintf(Text *text, const char *format,
                                                               va_list arguments);

/* Returns a formatted string for free(). */
__attribute__((format(printf, 1, 2))) char *braid__format(const char *format, ...);

void braid__text_add_decimal(Text *text, uint64_t value);

/* Adds a user's bytes for a terminal: control characters are escaped as in MLIR's strings. */
void braid__text_add_printable(Text *text, const char *bytes, size_t length);

/* Adds all that can be read from `path`. Returns 0 or an errno value. */
int braid__text_add_file(Text *text, const char *path);

#endif
