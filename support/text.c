#include "support/text.h"

#include "support/put.h"

#include <errno.h>
#include <fcntl.h>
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
  char *out = braid__text_reserve(text, BRAID_MAX_DIGITS);
  text->length += (size_t)(braid__put_decimal(out, value) - out);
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

void braid__text_add_printable(Text *text, const char *bytes, size_t length) {
  const unsigned char *byte = (const unsigned char *)bytes;
  for (size_t i = 0; i < length; i++) {
    bool is_c1_control = byte[i] == 0xC2 && i + 1 < length && (byte[i + 1] & 0xE0) == 0x80;
    if (is_c1_control)
      braid__text_printf(text, "\\C2\\%02X", byte[++i]);
    else if (byte[i] < ' ' || byte[i] == 0x7F)
      braid__text_printf(text, "\\%02X", byte[i]);
    else
      braid__text_add(text, bytes + i, 1);
  }
}
