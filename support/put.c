#include "support/put.h"

#include "support/memory.h"

#include <stdio.h>

const char braid__digit_pairs[] =
    "0001020304050607080910111213141516171819202122232425262728293031323334"
    "3536373839404142434445464748495051525354555657585960616263646566676869"
    "707172737475767778798081828384858687888990919293949596979899";

/* Returns the length of the multi-byte UTF-8 sequence at `bytes`, or 0 if it is malformed,
 * overlong, a surrogate or beyond U+10FFFF. A signal handler comes here to finish a trace, so this
 * cannot use iconv, or mbrlen and the locale that it needs. */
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

char *braid__put_escaped(char *out, const char *bytes, size_t length) {
  const unsigned char *in = (const unsigned char *)bytes;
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
      out += snprintf(out, BRAID_WIDEST_ESCAPE + 1, "\\u%04x", byte < ' ' ? byte : 0xFFFDu);
    }
  }
  return out;
}
