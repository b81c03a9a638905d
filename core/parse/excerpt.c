#include "parse/excerpt.h"

#include "bridge/parser.h"

static size_t last_line_length(MlirStringRef text) {
  const char *newline = text.length > 0 ? memrchr(text.data, '\n', text.length) : NULL;
  return newline ? (size_t)(text.data + text.length - newline - 1) : text.length;
}

Position braid__position_after(MlirStringRef text) {
  return (Position){braid__count_lines(text), last_line_length(text)};
}

static void pad(Text *text, char byte, size_t count) {
  memset(braid__text_reserve(text, count), byte, count);
  text->length += count;
}

static void add_stop(Excerpt *excerpt, size_t offset) {
  braid__text_puts(&excerpt->text, BRAID_PARSER_STOP);
  BRAID_PUSH(excerpt->stops, offset);
}

/* The first stop and `opening` take the line before, or lie ahead of the file if there is none. */
static Excerpt begin_at(Position position, size_t offset, const char *opening, size_t length) {
  Excerpt excerpt = {.start = position.line - (position.line > 0)};
  braid__text_reserve(&excerpt.text, position.line + length + 4 * sizeof BRAID_PARSER_STOP);
  pad(&excerpt.text, '\n', excerpt.start);
  add_stop(&excerpt, offset + 1);
  braid__text_printf(&excerpt.text, "%s\n", opening);
  excerpt.origin = position.line > 0 ? 0 : excerpt.text.length;
  pad(&excerpt.text, ' ', position.column);
  return excerpt;
}

static Excerpt end_with(Excerpt *excerpt, const char *closing) {
  braid__text_printf(&excerpt->text, "\n%s", closing);
  add_stop(excerpt, SIZE_MAX);
  braid__text_string(&excerpt->text);
  return *excerpt;
}

static Excerpt begin_with(MlirStringRef text, Position position, const Fragment *fragment) {
  static const char *const openings[] = {[FRAGMENT_ALIASES] = "",
                                         [FRAGMENT_OPS] = "module {",
                                         [FRAGMENT_GPU_OPS] = "gpu.module @fragment {"};
  Position start = {position.line + fragment->line, fragment->line > 0 ? 0 : position.column};
  Excerpt excerpt = begin_at(start, fragment->offset, openings[fragment->kind], fragment->length);
  braid__text_add(&excerpt.text, text.data + fragment->offset, fragment->length);
  excerpt.cut = excerpt.text.length;
  return excerpt;
}

Excerpt braid__excerpt_of_fragment(MlirStringRef text, Position position,
                                   const Fragment *fragment) {
  Excerpt excerpt = begin_with(text, position, fragment);
  return end_with(&excerpt, fragment->kind == FRAGMENT_ALIASES ? "" : "}");
}

Excerpt braid__excerpt_past_fragment(MlirStringRef text, Position position,
                                     const Fragment *fragment) {
  Excerpt excerpt = begin_with(text, position, fragment);
  const char *cut = text.data + fragment->offset + fragment->length;
  Tokens rest = {cut, text.data + text.length};
  braid__skip_token(&rest);
  braid__collect(braid__between(cut, rest.at), &excerpt.text);
  return end_with(&excerpt, "");
}

static bool ends_aliases(const Layout *layout, const Fragment *fragment) {
  const Fragment *next = fragment + 1;
  return fragment->kind == FRAGMENT_ALIASES &&
         (next == layout->fragments.items + layout->fragments.count ||
          next->kind != FRAGMENT_ALIASES || next->offset > fragment->offset + fragment->length);
}

Excerpt braid__excerpt_of_skeleton(MlirStringRef text, Position position, const Layout *layout) {
  Excerpt excerpt = begin_at(position, 0, "", 0);
  size_t copied = 0;
  BRAID_EACH (fragment, layout->fragments) {
    braid__text_add(&excerpt.text, text.data + copied, fragment->offset - copied);
    copied = fragment->offset + fragment->length;
    if (ends_aliases(layout, fragment))
      add_stop(&excerpt, copied);
    else if (fragment->kind != FRAGMENT_ALIASES && fragment->kind != FRAGMENT_BLOBS)
      braid__text_puts(&excerpt.text, "builtin.module @\"" BRAID_FRAGMENT_MARKER "\" {}");
    pad(&excerpt.text, '\n', fragment->last_line - fragment->line);
    /* Only braces follow the blobs on their line, which may be enormous. */
    if (fragment->kind != FRAGMENT_BLOBS)
      pad(&excerpt.text, ' ',
          last_line_length(mlirStringRefCreate(text.data + fragment->offset, fragment->length)));
  }
  braid__text_add(&excerpt.text, text.data + copied, text.length - copied);
  return end_with(&excerpt, "");
}

void braid__excerpt_destroy(Excerpt *excerpt) {
  free(excerpt->text.data);
  free(excerpt->stops.items);
}
