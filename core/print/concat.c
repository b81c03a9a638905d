#include "print/concat.h"

#include "support/hash.h"
#include "support/os.h"
#include "text/simd.h"
#include "text/tokens.h"

#include <inttypes.h>

/* A printer's number is nine random digits, and then nine that count. */
enum { BILLION = 1000 * 1000 * 1000, COUNTING_DIGITS = 9 };

typedef struct Number {
  ChildEntry entry; /* the key is the attribute */
  size_t value;
} Number;

void braid__concat_open(Concat *concat, MlirStringCallback write, void *data) {
  uint64_t random = BILLION + braid__mix(braid__wall_ns()) % BILLION;
  *concat = (Concat){write, data, .first_distinct = random * BILLION};
}

void braid__concat_close(Concat *concat) {
  braid__child_map_drain(&concat->numbers, braid__child_entry_free, NULL);
  BRAID_EACH (references, concat->references)
    braid__references_destroy(*references);
  free((void *)concat->references.items);
}

static size_t number_of(Concat *concat, MlirAttribute distinct) {
  Number *number = (Number *)braid__child_map_find(&concat->numbers, distinct.ptr);
  if (!number) {
    number = BRAID_NEW(Number);
    *number = (Number){{distinct.ptr}, concat->distinct_count++};
    braid__child_map_insert(&concat->numbers, &number->entry);
  }
  return number->value;
}

static void write_renumbered(Concat *concat, MlirStringRef text, const References *references) {
  size_t count = braid__references_count_distinct(references);
  size_t *numbers = BRAID_NEW_ARRAY(size_t, count);
  for (size_t i = 0; i < count; i++)
    numbers[i] = number_of(concat, braid__references_distinct(references, i));

  char *opening = braid__format("distinct[%" PRIu64, concat->first_distinct / BILLION);
  const char *at = text.data, *end = at + text.length;
  Text out = {0};
  braid__text_reserve(&out, text.length);
  for (const char *found; (found = braid__find_word(at, end, opening, strlen(opening)));) {
    braid__collect(braid__between(at, found + strlen("distinct[")), &out);
    at = found + strlen(opening);
    size_t index = strtoul(at, NULL, 10);
    assert(index < count);
    braid__text_add_decimal(&out, numbers[index]);
    at += COUNTING_DIGITS;
  }
  braid__collect(braid__between(at, end), &out);
  concat->write(braid__text_ref(&out), concat->data);
  free(out.data);
  free(opening);
  free(numbers);
}

void braid__concat_add(Concat *concat, Printed *printed) {
  if (!printed->references)
    return;
  MlirStringRef text = {braid__text_string(&printed->text) + printed->start,
                        printed->text.length - printed->start};
  if (braid__references_count_distinct(printed->references) > 0)
    write_renumbered(concat, text, printed->references);
  else if (text.length > 0)
    concat->write(text, concat->data);
  BRAID_PUSH(concat->references, printed->references);
  free(printed->text.data);
  *printed = (Printed){0};
}

/* In the text of a module without its body, this is where the metadata begins. */
static const char outline_end[] = "...}\n\n{-#";

typedef struct Outline {
  const Concat *concat;
  char last[sizeof outline_end - 1]; /* of the bytes that were dropped */
} Outline;

static bool is_past(const Outline *outline) {
  return memcmp(outline->last, outline_end, sizeof outline->last) == 0;
}

static void write_after_outline(MlirStringRef text, void *data) {
  Outline *outline = data;
  const Concat *concat = outline->concat;
  while (text.length > 0 && !is_past(outline)) {
    memmove(outline->last, outline->last + 1, sizeof outline->last - 1);
    outline->last[sizeof outline->last - 1] = *text.data++;
    text.length--;
    if (is_past(outline))
      concat->write(braid__ref("\n{-#"), concat->data);
  }
  if (text.length > 0)
    concat->write(text, concat->data);
}

void braid__write_metadata(const Concat *concat, MlirOperation module, MlirOpPrintingFlags flags,
                           BraidMetadata *metadata) {
  braid__print_outline(module, flags, concat->references.items, concat->references.count, metadata,
                       write_after_outline, &(Outline){.concat = concat});
}
