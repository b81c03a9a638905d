#include "support/json_writer.h"

#include <stdio.h>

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

void braid__json_escape(Text *text, const char *bytes, size_t length) {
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

void braid__json_new_line(Text *text, unsigned indent) {
  braid__json_add_key(text, NULL);
  braid__text_printf(text, "\n%*s", (int)indent, "");
}

void braid__json_add_number(Text *text, const char *key, double value) {
  braid__json_add_key(text, key);
  braid__text_printf(text, "%.15g", value);
}

void braid__json_add_rounded(Text *text, const char *key, double value, int decimals) {
  braid__json_add_key(text, key);
  braid__text_printf(text, "%.*f", decimals, value);
}

void braid__json_add_bool(Text *text, const char *key, bool value) {
  braid__json_add_key(text, key);
  braid__text_puts(text, value ? "true" : "false");
}
