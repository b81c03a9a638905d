#include "support/json_writer.h"

#include "support/put.h"

void braid__json_escape(Text *text, const char *bytes, size_t length) {
  char *out = braid__text_reserve(text, BRAID_WIDEST_ESCAPE * length + 2);
  text->length += (size_t)(braid__put_quoted(out, bytes, length) - out);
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
