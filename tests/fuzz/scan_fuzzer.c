/* libFuzzer target: whatever the bytes, the scanner's layout is sound, and every slice's text has
 * its ops on the line where the input has them. The checks before a parse read them too. */
#include "fuzz/fuzz.h"
#include "io/input.h"
#include "io/slice.h"

static size_t newlines_in(const char *text, size_t length) {
  size_t count = 0;
  for (size_t i = 0; i < length; i++)
    count += text[i] == '\n';
  return count;
}

static void check_slice(MlirStringRef text, const Layout *layout, const Slicer *slicer,
                        size_t index) {
  const Cut *cut = &layout->cuts.items[index];
  size_t size = braid__slice_size(layout, index);
  CHECK(size > 0 && cut->offset + size <= text.length && text.data[cut->offset - 1] == '\n');
  CHECK(newlines_in(text.data, cut->offset) == cut->line);

  Text slice = braid__slice_text(slicer, index);
  size_t start = 0;
  for (size_t line = 0; line < cut->line; start++)
    line += slice.data[start] == '\n';
  CHECK(start + size <= slice.length &&
        memcmp(slice.data + start, text.data + cut->offset, size) == 0);
  free(slice.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  MlirStringRef text = {(const char *)data, size};
  const char *misfit = braid__misfit_of(text), *bracket = braid__find_too_deep(text, 2);
  CHECK((!misfit || *misfit) && (!bracket || strchr("([{<", *bracket)));
  Layout layout = braid__scan(text, 1 + size % 7);
  if (!layout.obstacle) {
    BRAID_EACH (alias, layout.aliases)
      CHECK(alias->name_length <= alias->length && alias->offset + alias->length <= size &&
            (alias->offset >= layout.ops_end ||
             alias->offset + alias->length <= layout.cuts.items[0].offset));
    Slicer *slicer = braid__slicer_create(braid__ref(""), text, &layout);
    free(braid__frame_text(slicer).data);
    for (size_t i = 0; i < layout.cuts.count; i++)
      check_slice(text, &layout, slicer, i);
    braid__slicer_destroy(slicer);
  }
  braid__layout_destroy(&layout);
  return 0;
}
