#include "print/prefixes.h"

static bool is_digit(char byte) { return (unsigned)(byte - '0') < 10; }

static bool is_allowed(char byte) {
  return byte == '-' || (byte != '.' && braid__is_name_byte(byte));
}

void braid__add_stem(Text *text, MlirStringRef name) {
  char first = name.data[0];
  if (is_digit(first) || (first != ' ' && !is_allowed(first)))
    braid__text_puts(text, "_");
  for (const char *at = name.data; at < name.data + name.length; at++) {
    if (*at == ' ' || is_allowed(*at))
      braid__text_add(text, *at == ' ' ? "_" : at, 1);
    else
      braid__text_printf(text, "%X", (unsigned char)*at);
  }
}

/* Types and attributes draw on the same numbers, so all stems are of one kind. */
size_t braid__stems_add(Names *stems, MlirStringRef stem) {
  return braid__names_add(stems, (Name){NAME_ATTRIBUTE, .text = stem});
}

static bool has(const Names *stems, MlirStringRef stem) {
  return braid__names_find(stems, NAME_ATTRIBUTE, stem) != SIZE_MAX;
}

/* Whether this is a stem with a digit at its end, and then an underscore. */
static bool is_stem_before_number(const Names *stems, MlirStringRef text) {
  return text.length >= 2 && text.data[text.length - 1] == '_' &&
         is_digit(text.data[text.length - 2]) &&
         has(stems, mlirStringRefCreate(text.data, text.length - 1));
}

bool braid__stems_may_collide(const Names *stems) {
  BRAID_EACH (stem, stems->all) {
    MlirStringRef start = stem->text;
    while (is_digit(start.data[start.length - 1])) /* no stem begins with one */
      start.length--;
    if (is_stem_before_number(stems, start) ||
        (start.length < stem->text.length && has(stems, start)))
      return true;
  }
  return false;
}

static int by_text(const void *a, const void *b) {
  MlirStringRef left = (*(const Name *const *)a)->text, right = (*(const Name *const *)b)->text;
  int order = memcmp(left.data, right.data, BRAID_MIN(left.length, right.length));
  return order ? order : BRAID_COMPARE(left.length, right.length);
}

uint32_t *braid__stems_rank(const Names *stems) {
  BRAID_ARRAY(const Name *) sorted = {0};
  BRAID_EACH (stem, stems->all)
    BRAID_PUSH(sorted, stem);
  BRAID_SORT(sorted, by_text);
  uint32_t *ranks = BRAID_NEW_ARRAY(uint32_t, sorted.count);
  for (uint32_t i = 0; i < sorted.count; i++)
    ranks[sorted.items[i] - stems->all.items] = i;
  free((void *)sorted.items);
  return ranks;
}
