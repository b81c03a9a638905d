#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

void braid__text_grow(Text *text, size_t extra) {
  text->capacity = BRAID_MAX(2 * text->capacity, text->length + extra + 64);
  text->data = braid__resize(text->data, text->capacity, 1);
}

void braid__text_vprintf(Text *text, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  int length = vsnprintf(NULL, 0, format, again);
  va_end(again);
  if (length <= 0)
    return;
  vsnprintf(braid__text_reserve(text, (size_t)length), (size_t)length + 1, format, arguments);
  text->length += (size_t)length;
}

void braid__text_printf(Text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  braid__text_vprintf(text, format, arguments);
  va_end(arguments);
}

char *braid__format(const char *format, ...) {
  Text text = {0};
  va_list arguments;
  va_start(arguments, format);
  braid__text_vprintf(&text, format, arguments);
  va_end(arguments);
  return braid__text_string(&text);
}

/* Formatting is most of what a trace costs, so this makes two digits for each division. */
void braid__text_add_decimal(Text *text, uint64_t value) {
  enum { MAX_DIGITS = 20 };
  if (value < 10) { /* most durations, in microseconds */
    braid__text_add(text, &(char){(char)('0' + value)}, 1);
    return;
  }
  char digits[2 * MAX_DIGITS] = {0}, *end = digits + MAX_DIGITS, *first = end;
  do {
    unsigned pair = (unsigned)(value % 100);
    *--first = (char)('0' + pair % 10);
    *--first = (char)('0' + pair / 10);
  } while ((value /= 100) > 0);
  first += *first == '0';
  /* A copy of fixed size needs no call. */
  memcpy(braid__text_reserve(text, MAX_DIGITS), first, MAX_DIGITS);
  text->length += (size_t)(end - first);
}

/* Returns the length of the multi-byte UTF-8 sequence at `bytes`, or 0 if it is malformed,
 * overlong, a surrogate or beyond U+10FFFF. */
static size_t sequence_length(const unsigned char *bytes, size_t available) {
  static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
  size_t length = (size_t)__builtin_clz(~((uint32_t)bytes[0] << 24));
  if (length < 2 || length > 4 || length > available)
    return 0;
  uint32_t code = bytes[0] & (0x7Fu >> length);
  for (size_t i = 1; i < length; i++) {
    if ((bytes[i] & 0xC0) != 0x80)
      return 0;
    code = code << 6 | (bytes[i] & 0x3Fu);
  }
  bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code < least[length] || code > 0x10FFFF || surrogate ? 0 : length;
}

void braid__text_add_json(Text *text, const char *bytes, size_t length) {
  enum { WIDEST_ESCAPE = 6 };
  const unsigned char *in = (const unsigned char *)bytes;
  char *out = braid__text_reserve(text, WIDEST_ESCAPE * length + 2);
  *out++ = '"';
  for (size_t i = 0; i < length; i++) {
    unsigned char byte = in[i];
    if (BRAID_LIKELY(byte >= ' ' && byte < 0x80)) {
      if (byte == '"' || byte == '\\')
        *out++ = '\\';
      *out++ = (char)byte;
      continue;
    }
    size_t run = byte < ' ' ? 0 : sequence_length(in + i, length - i);
    if (run) {
      out = mempcpy(out, in + i, run);
      i += run - 1;
    } else {
      out += snprintf(out, WIDEST_ESCAPE + 1, "\\u%04x", byte < ' ' ? byte : 0xFFFDu);
    }
  }
  *out++ = '"';
  text->length = (size_t)(out - text->data);
}

int braid__text_add_file(Text *text, const char *path) {
  enum { READ_SIZE = 1 << 16 };
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return errno;
  ssize_t got;
  while ((got = TEMP_FAILURE_RETRY(read(fd, braid__text_reserve(text, READ_SIZE), READ_SIZE))) > 0)
    text->length += (size_t)got;
  int error = got < 0 ? errno : 0;
  close(fd);
  return error;
}
