/* libFuzzer target: whatever the bytes, the scanner's layout is sound, and every excerpt has its
 * text on the line where the input has it. The checks before a parse read them too. */
#include "fuzz/fuzz.h"
#include "parse/bytecode.h"
#include "parse/excerpt.h"
#include "parse/input.h"
#include "parse/limits.h"
#include "parse/names.h"
#include "parse/structs.h"

static void check_excerpt(MlirStringRef text, const Fragment *fragment) {
  CHECK(fragment->offset == 0 || text.data[fragment->offset - 1] == '\n');
  Excerpt excerpt = braid__excerpt_of_fragment(text, (Position){0}, fragment);
  size_t start = excerpt.origin;
  for (size_t line = 0; line < fragment->line; start++)
    line += excerpt.text.data[start] == '\n';
  CHECK(start + fragment->length <= excerpt.text.length &&
        memcmp(excerpt.text.data + start, text.data + fragment->offset, fragment->length) == 0);
  braid__excerpt_destroy(&excerpt);
}

/* Lines are counted on the assumption that blobs decode. */
static bool blobs_decode(Blobs *blobs, MlirStringRef text) {
  BRAID_EACH (blob, *blobs)
    blob->bytes = BRAID_NEW_ARRAY(char, blob->digits.length / 2);
  size_t half = text.length / 2;
  bool are_valid =
      braid__decode_blobs(blobs, mlirStringRefCreate(text.data, half)) &&
      braid__decode_blobs(blobs, braid__between(text.data + half, text.data + text.length));
  BRAID_EACH (blob, *blobs)
    free(blob->bytes);
  return are_valid;
}

static void check_layout(MlirStringRef text, const Layout *layout) {
  size_t end = 0;
  BRAID_EACH (fragment, layout->fragments) {
    CHECK(fragment->offset >= end && fragment->length > 0);
    end = fragment->offset + fragment->length;
    CHECK(end <= text.length);
    CHECK(fragment->line == braid__count_lines(mlirStringRefCreate(text.data, fragment->offset)));
    if (fragment->kind != FRAGMENT_BLOBS)
      check_excerpt(text, fragment);
  }
  Excerpt skeleton = braid__excerpt_of_skeleton(text, (Position){0}, layout);
  CHECK(braid__count_lines(braid__text_ref(&skeleton.text)) == braid__count_lines(text) + 2);
  braid__excerpt_destroy(&skeleton);

  Names names = {0};
  BRAID_EACH (alias, layout->aliases)
    braid__names_add(&names, (Name){*alias->data == '#' ? NAME_ATTRIBUTE : NAME_TYPE,
                                    .text = {alias->data + 1, alias->length - 1}});
  Uses uses = {0};
  braid__find_aliases(&names, text, NO_DEFINER, &uses);
  braid__find_mentions(text, &uses);
  CHECK(uses.names.count == names.all.count);
  braid__uses_destroy(&uses);
  braid__names_destroy(&names);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  MlirStringRef text = {(const char *)data, size};
  const char *reason = braid__why_not_mlir(text), *excess = braid__find_excess(text, 2).at;
  CHECK((!reason || *reason) && (!excess || strchr("([{<#!+-*fcm", *excess)));
  const char *place = braid__find_excess_in_bytecode(text).at;
  CHECK(!place || (place >= text.data && place <= text.data + size));
  CHECK(!braid__may_redefine_struct(text) || memmem(data, size, "struct", 6));
  Layout layout = braid__scan(text, size % 7);
  if (!layout.why_serial && blobs_decode(&layout.blobs, text))
    check_layout(text, &layout);
  braid__layout_destroy(&layout);
  return 0;
}
