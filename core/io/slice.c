#include "io/slice.h"

#include "support/hash.h"

struct Slicer {
  MlirStringRef text;
  const Layout *layout;
  size_t first_line, first_column; /* where the text begins in its file, from 0 */

  /* Aliases by name, with open addressing; each slot is an index plus one. */
  size_t *slots;
  size_t mask;
};

static MlirStringRef part(const Slicer *slicer, size_t offset, size_t length) {
  return mlirStringRefCreate(slicer->text.data + offset, length);
}

static size_t *slot_of(const Slicer *slicer, MlirStringRef name) {
  for (size_t i = braid__hash_bytes(name.data, name.length);; i++) {
    size_t *slot = &slicer->slots[i & slicer->mask];
    const Alias *alias = *slot ? &slicer->layout->aliases.items[*slot - 1] : NULL;
    if (!alias || mlirStringRefEqual(part(slicer, alias->offset, alias->name_length), name))
      return slot;
  }
}

static size_t count_lines(MlirStringRef text) {
  size_t lines = 0;
  for (size_t i = 0; i < text.length; i++)
    lines += text.data[i] == '\n';
  return lines;
}

Slicer *braid__slicer_create(MlirStringRef before, MlirStringRef text, const Layout *layout) {
  Slicer *slicer = BRAID_NEW(Slicer);
  *slicer = (Slicer){.text = text, .layout = layout, .first_line = count_lines(before), .mask = 1};
  while (slicer->first_column < before.length &&
         before.data[before.length - slicer->first_column - 1] != '\n')
    slicer->first_column++;
  while (slicer->mask < 2 * layout->aliases.count)
    slicer->mask = 2 * slicer->mask + 1;
  slicer->slots = BRAID_NEW_ARRAY(size_t, slicer->mask + 1);
  for (size_t i = 0; i < layout->aliases.count; i++) {
    const Alias *alias = &layout->aliases.items[i];
    *slot_of(slicer, part(slicer, alias->offset, alias->name_length)) = i + 1;
  }
  return slicer;
}

void braid__slicer_destroy(Slicer *slicer) {
  free(slicer->slots);
  free(slicer);
}

MlirLocation braid__implicit_module_location(const Slicer *slicer, MlirContext context,
                                             MlirStringRef file_name) {
  unsigned base = slicer->first_line > 0 || slicer->first_column > 0;
  return mlirLocationFileLineColGet(context, file_name, base + (unsigned)slicer->first_line,
                                    base + (unsigned)slicer->first_column);
}

size_t braid__slice_size(const Layout *layout, size_t index) {
  size_t end =
      index + 1 < layout->cuts.count ? layout->cuts.items[index + 1].offset : layout->ops_end;
  return end - layout->cuts.items[index].offset;
}

static void pad(Text *text, char byte, size_t count) {
  memset(braid__text_reserve(text, count), byte, count);
  text->length += count;
}

Text braid__frame_text(const Slicer *slicer) {
  const Layout *layout = slicer->layout;
  Text text = {0};
  pad(&text, '\n', slicer->first_line);
  pad(&text, ' ', slicer->first_column);
  braid__collect(part(slicer, 0, layout->cuts.items[0].offset), &text);
  braid__text_puts(&text, "module @\"" BRAID_SLICE_MARKER "\" {}\n");
  braid__collect(part(slicer, layout->ops_end, slicer->text.length - layout->ops_end), &text);
  braid__text_string(&text);
  return text;
}

typedef struct Uses {
  bool *is_used;
  BRAID_ARRAY(size_t) indices;
} Uses;

/* Takes any match for a use, even in a string: one alias too many does no harm. */
static void find_uses(const Slicer *slicer, MlirStringRef text, Uses *uses) {
  const char *end = text.data + text.length;
  for (const char *sigil = "#!"; *sigil; sigil++)
    for (const char *at = text.data; (at = memchr(at, *sigil, (size_t)(end - at)));) {
      size_t length = braid__alias_name_length(mlirStringRefCreate(at, (size_t)(end - at)));
      size_t found = *slot_of(slicer, mlirStringRefCreate(at, length));
      if (found && !uses->is_used[found - 1]) {
        uses->is_used[found - 1] = true;
        BRAID_PUSH(uses->indices, found - 1);
      }
      at += length;
    }
}

static void add_aliases(const Slicer *slicer, const bool *is_used, bool later, Text *text) {
  const Layout *layout = slicer->layout;
  for (size_t i = 0; i < layout->aliases.count; i++) {
    const Alias *alias = &layout->aliases.items[i];
    if (is_used[i] && (alias->offset >= layout->ops_end) == later)
      braid__collect(part(slicer, alias->offset, alias->length), text);
  }
}

Text braid__slice_text(const Slicer *slicer, size_t index) {
  const Layout *layout = slicer->layout;
  const Cut *cut = &layout->cuts.items[index];
  MlirStringRef ops = part(slicer, cut->offset, braid__slice_size(layout, index));
  Uses uses = {.is_used = BRAID_NEW_ARRAY(bool, layout->aliases.count)};
  if (layout->aliases.count > 0)
    find_uses(slicer, ops, &uses);
  for (size_t i = 0; i < uses.indices.count; i++) {
    const Alias *alias = &layout->aliases.items[uses.indices.items[i]];
    find_uses(slicer, part(slicer, alias->offset, alias->length), &uses);
  }

  /* The earlier aliases end on or before the line of the first op, and a cut comes after that; so
   * there is always room for them, and for a newline. */
  Text text = {0};
  add_aliases(slicer, uses.is_used, false, &text);
  braid__text_puts(&text, "module {");
  pad(&text, '\n', slicer->first_line + cut->line - count_lines(braid__text_ref(&text)));
  braid__collect(ops, &text);
  braid__text_puts(&text, "\n}\n");
  add_aliases(slicer, uses.is_used, true, &text);
  braid__text_string(&text);
  free(uses.is_used);
  free(uses.indices.items);
  return text;
}
