#include "print/prefixes.h"

#include "text/tokens.h"

#include <search.h>

static bool is_digit(char byte) { return (unsigned)(byte - '0') < 10; }

static bool is_allowed(char byte) {
  return byte == '-' || (byte != '.' && braid__is_name_byte(byte));
}

void braid__add_prefix(Text *text, MlirStringRef name) {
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

static int by_text(const void *a, const void *b) {
  MlirStringRef left = ((const Prefix *)a)->text, right = ((const Prefix *)b)->text;
  int order = memcmp(left.data, right.data, BRAID_MIN(left.length, right.length));
  return order ? order : BRAID_COMPARE(left.length, right.length);
}

static Prefix *find(const Prefixes *prefixes, const char *text, size_t length) {
  Prefix **node = (Prefix **)tfind(&(Prefix){.text = {text, length}}, &prefixes->tree, by_text);
  return node ? *node : NULL;
}

Prefix *braid__prefixes_add(Prefixes *prefixes, MlirStringRef text) {
  Prefix *prefix = find(prefixes, text.data, text.length);
  if (!prefix) {
    prefix = BRAID_NEW(Prefix);
    prefix->text = text;
    if (!tsearch(prefix, &prefixes->tree, by_text))
      braid__out_of_memory();
  }
  return prefix;
}

/* Whether another prefix, with or without a number after it, could spell this one or its aliases.
 */
static bool may_collide(const Prefixes *prefixes, MlirStringRef text) {
  size_t length = text.length;
  while (is_digit(text.data[length - 1])) /* no prefix begins with one */
    length--;
  bool ends_as_separator =
      length >= 2 && text.data[length - 1] == '_' && is_digit(text.data[length - 2]);
  return (ends_as_separator && find(prefixes, text.data, length - 1)) ||
         (length < text.length && find(prefixes, text.data, length));
}

static void finish_in_order(const void *node, VISIT visit, void *data) {
  if (visit != postorder && visit != leaf) /* "postorder" comes between the two subtrees */
    return;
  Prefixes *prefixes = data;
  Prefix *prefix = *(Prefix *const *)node;
  prefix->rank = prefixes->count++;
  prefixes->may_collide |= may_collide(prefixes, prefix->text);
}

void braid__prefixes_finish(Prefixes *prefixes) {
  twalk_r(prefixes->tree, finish_in_order, prefixes);
}

void braid__prefixes_destroy(Prefixes *prefixes) { tdestroy(prefixes->tree, free); }
