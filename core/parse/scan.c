/* The scanner goes from line start to line start, stopping only at the bytes that open or close
 * something, and looks at the first token of each line that starts directly in a module.
 *
 * It cuts before such a line if the line begins with an op's name and the code before it ends with
 * '}' or ')'. An op that spans lines fails the first test, or leaves half an op, which does not
 * parse. */
#include "parse/scan.h"

#include "text/simd.h"
#include "text/tokens.h"

#include <ctype.h>

enum {
  /* A fragment is parsed behind a newline for every line before it. Fragments grow with the line
   * number, so that this padding stays a small share of the work however long the file is. */
  BYTES_PER_PADDED_LINE = 2,
  /* Fragments of aliases are this much smaller. Each tends to need some before it, so large ones
   * would run one after another. Their padding is cheap, since no op asks for its line. */
  ALIAS_FRAGMENT_DIVISOR = 16,
  /* Only so many lines are cut as finely as can be, since each cut costs more than the last. */
  FINELY_CUT_LINES = 1024,
  /* Starting a parser takes as long as parsing this many bytes; and this many lines of padding take
   * as long as one. */
  STARTING_BYTES = 2048,
  PADDED_LINES_PER_BYTE = 4,
};

typedef struct Scanner {
  const char *begin, *end;
  const char *at;
  size_t line;
  long depth;       /* open (, [ and {; angle brackets do not pair up in MLIR */
  const char *last; /* the last byte of code before the line that `at` is on */
  size_t size;
  Layout layout;
} Scanner;

enum { PLAIN, OPENS, CLOSES, QUOTE, SLASH, NEWLINE };

static const unsigned char classes[256] = {['('] = OPENS,  ['['] = OPENS,  ['{'] = OPENS,
                                           [')'] = CLOSES, [']'] = CLOSES, ['}'] = CLOSES,
                                           ['"'] = QUOTE,  ['/'] = SLASH,  ['\n'] = NEWLINE};

static bool is_blank(char byte) { return byte == ' ' || byte == '\t' || byte == '\r'; }

static const char *skip_blanks(const char *at, const char *end) {
  while (at < end && is_blank(*at))
    at++;
  return at;
}

static const char *skip_blanks_backwards(const char *begin, const char *at) {
  while (at > begin && is_blank(at[-1]))
    at--;
  return at;
}

static void note_last_code(Scanner *scanner, const char *from, const char *to) {
  to = skip_blanks_backwards(from, to);
  if (to > from)
    scanner->last = to - 1;
}

static bool last_is(const Scanner *scanner, char byte) {
  return scanner->last && *scanner->last == byte;
}

static bool opens_metadata(const char *at, const char *end) {
  return braid__ref_starts_with(braid__between(at, end), "{-#");
}

/* Most text lies deeper than any cut. This passes over it until the depth falls to `ceiling` or a
 * string or comment may begin. */
static const char *skip_deep_code(Scanner *scanner, const char *at, long ceiling) {
  static const signed char steps[] = {[OPENS] = 1, [CLOSES] = -1, [NEWLINE] = 0};
  Depth reached = {scanner->depth, scanner->line};
  at = braid__skip_deep_blocks(at, scanner->end, ceiling, &reached);
  for (; reached.brackets > ceiling && at < scanner->end; at++) {
    unsigned kind = classes[(unsigned char)*at];
    if (kind == QUOTE || kind == SLASH)
      break;
    reached.brackets += steps[kind];
    reached.line += kind == NEWLINE;
  }
  scanner->depth = reached.brackets;
  scanner->line = reached.line;
  return at;
}

/* Moves to the start of the next line that begins at `ceiling`'s depth or less, and returns true.
 * Stops early, and returns false, at the end or at a bracket that would close below `floor`. */
static bool advance(Scanner *scanner, long floor, long ceiling) {
  const char *at = scanner->at, *end = scanner->end, *code = at;
  for (bool found = false; !found;) {
    at = skip_deep_code(scanner, at, ceiling);
    while (at < end && classes[(unsigned char)*at] == PLAIN)
      at++;
    if (at == end || (classes[(unsigned char)*at] == CLOSES && scanner->depth == floor)) {
      scanner->at = at;
      return false;
    }
    switch (classes[(unsigned char)*at]) {
    case QUOTE:
      at = braid__skip_string(at, end);
      break;
    case SLASH:
      if (at + 1 == end || at[1] != '/') {
        at++;
        break;
      }
      note_last_code(scanner, code, at);
      code = at = braid__skip_comment(at, end);
      break;
    case NEWLINE:
      scanner->line++;
      found = scanner->depth <= ceiling;
      if (found)
        note_last_code(scanner, code, at);
      code = ++at;
      break;
    default:
      if (scanner->depth == 0 && opens_metadata(at, end))
        scanner->layout.why_serial = "its resources do not begin a line";
      scanner->depth += classes[(unsigned char)*at++] == OPENS ? 1 : -1;
    }
  }
  scanner->at = at;
  return true;
}

static bool next_line(Scanner *scanner, long depth) { return advance(scanner, depth, depth); }

static size_t offset_of(const Scanner *scanner) { return (size_t)(scanner->at - scanner->begin); }

/* What a line begins with. The ops come last. */
typedef enum Opening {
  OPENS_OTHER,
  OPENS_ALIAS,
  OPENS_METADATA,
  OPENS_VALUE,
  OPENS_OP,
  OPENS_MODULE,
  OPENS_GPU_MODULE,
  OPENS_GENERIC_MODULE, /* of either kind */
} Opening;

static Opening classify_op(MlirStringRef name) {
  if (braid__ref_is(name, "module") || braid__ref_is(name, "builtin.module"))
    return OPENS_MODULE;
  if (braid__ref_is(name, "gpu.module"))
    return OPENS_GPU_MODULE;
  if (braid__ref_is(name, "\"builtin.module\"") || braid__ref_is(name, "\"gpu.module\""))
    return OPENS_GENERIC_MODULE;
  return memchr(name.data, '.', name.length) ? OPENS_OP : OPENS_OTHER;
}

/* The name that a line defines, with its sigil; or null `data`. */
static MlirStringRef alias_defined_at(const char *line, const char *end) {
  const char *first = skip_blanks(line, end);
  if (first == end || (*first != '#' && *first != '!'))
    return (MlirStringRef){0};
  const char *after = braid__skip_alias(first, end), *next = skip_blanks(after, end);
  return next < end && *next == '=' ? braid__between(first, after) : (MlirStringRef){0};
}

static Opening classify(const Scanner *scanner) {
  const char *end = scanner->end, *first = skip_blanks(scanner->at, end), *after = first;
  if (first == end)
    return OPENS_OTHER;
  if (*first == '%')
    return OPENS_VALUE;
  if (alias_defined_at(first, end).data)
    return OPENS_ALIAS;
  if (opens_metadata(first, end))
    return OPENS_METADATA;
  if (*first == '"') {
    after = braid__skip_string(first, end);
    if (after == end || *after != '(')
      return OPENS_OTHER;
  } else if (isalpha((unsigned char)*first) || *first == '_') {
    while (after < end && braid__is_name_byte(*after))
      after++;
  }
  return classify_op(braid__between(first, after));
}

/* The start of a line. */
typedef struct Cut {
  size_t offset, line;
} Cut;

static Cut here(const Scanner *scanner) { return (Cut){offset_of(scanner), scanner->line}; }

static size_t fragment_size_at(const Scanner *scanner, size_t line, FragmentKind kind) {
  if (scanner->size == 0 && line < FINELY_CUT_LINES)
    return 0;
  size_t size = BRAID_MAX(scanner->size, BYTES_PER_PADDED_LINE * line);
  return kind == FRAGMENT_ALIASES ? size / ALIAS_FRAGMENT_DIVISOR : size;
}

static bool is_far_from(const Scanner *scanner, Cut start) {
  return offset_of(scanner) - start.offset >= fragment_size_at(scanner, start.line, FRAGMENT_OPS);
}

static void add_fragment(Scanner *scanner, FragmentKind kind, size_t depth, Cut from, Cut to) {
  BRAID_PUSH(scanner->layout.fragments,
             (Fragment){kind, from.offset, to.offset - from.offset, from.line, to.line, depth});
}

/* Moves to the next line and returns its alias, if it defines one. The line before is taken to be
 * whole without a look at its brackets: were it not, MLIR would not define this alias, and the
 * parse would fail. Only a brace needs a look, since resources may begin there. */
static MlirStringRef skip_to_next_alias(Scanner *scanner) {
  const char *newline = memchr(scanner->at, '\n', (size_t)(scanner->end - scanner->at));
  if (!newline || memchr(scanner->at, '{', (size_t)(newline - scanner->at)))
    return (MlirStringRef){0};
  MlirStringRef name = alias_defined_at(newline + 1, scanner->end);
  if (name.data) {
    scanner->at = newline + 1;
    scanner->line++;
  }
  return name;
}

/* From one alias up to the next op or metadata. Returns whether there is such a line. */
static bool scan_aliases(Scanner *scanner) {
  Cut start = here(scanner);
  bool more = true;
  for (; more && classify(scanner) <= OPENS_ALIAS; more = next_line(scanner, 0)) {
    for (MlirStringRef name = alias_defined_at(scanner->at, scanner->end); name.data;
         name = skip_to_next_alias(scanner)) {
      if (offset_of(scanner) - start.offset >
          fragment_size_at(scanner, start.line, FRAGMENT_ALIASES)) {
        add_fragment(scanner, FRAGMENT_ALIASES, 0, start, here(scanner));
        start = here(scanner);
      }
      BRAID_PUSH(scanner->layout.aliases, name);
    }
  }
  add_fragment(scanner, FRAGMENT_ALIASES, 0, start, here(scanner));
  return more;
}

/* The ops directly in one module, or at the top of the file. */
typedef struct Level {
  long floor; /* their depth in brackets */
  size_t depth;
  FragmentKind kind;

  /* The fragment that is growing, if any: where it starts, and the latest place where it could end.
   */
  bool is_open;
  Cut start, cut;
} Level;

/* The skeleton needs a line of the fragment for a marker. */
static void close_fragment(Scanner *scanner, Level *level, Cut end) {
  if (level->is_open && end.line > level->start.line)
    add_fragment(scanner, level->kind, level->depth, level->start, end);
  level->is_open = false;
}

static void cut_here(Scanner *scanner, Level *level) {
  level->cut = here(scanner);
  if (level->is_open && is_far_from(scanner, level->start))
    close_fragment(scanner, level, level->cut);
  if (!level->is_open && scanner->line > 0) {
    level->is_open = true;
    level->start = level->cut;
  }
}

/* Whether the line before ended with the brace of a region, and not of a dictionary. */
static bool has_entered_region(const Scanner *scanner, bool is_generic) {
  static const char keyword[] = "attributes";
  if (!last_is(scanner, '{'))
    return false;
  const char *before = skip_blanks_backwards(scanner->begin, scanner->last);
  if (is_generic)
    return before[-1] == '(';
  size_t length = strlen(keyword);
  return (size_t)(before - scanner->begin) < length ||
         memcmp(before - length, keyword, length) != 0;
}

static bool scan_ops(Scanner *scanner, Level *level, bool *more);

/* At a module's first line, looks for fragments in it, and says whether it kept any. `*is_past`
 * tells that the module ended first, so that the scanner is at the line after it. */
static bool scan_module(Scanner *scanner, const Level *outer, Opening opening, bool *is_past) {
  bool is_generic = opening == OPENS_GENERIC_MODULE;
  Level level = {outer->floor + (is_generic ? 2 : 1), outer->depth + 1,
                 .kind = opening == OPENS_GPU_MODULE ? FRAGMENT_GPU_OPS : FRAGMENT_OPS};
  if (is_generic)
    level.kind = outer->kind;
  Cut start = here(scanner);
  do {
    if (!advance(scanner, outer->floor, level.floor))
      return false;
    if ((*is_past = scanner->depth == outer->floor))
      return false;
  } while (scanner->depth != level.floor || !has_entered_region(scanner, is_generic));

  size_t before = scanner->layout.fragments.count;
  bool more;
  if (!scan_ops(scanner, &level, &more) || !is_far_from(scanner, start))
    scanner->layout.fragments.count = before;
  return scanner->layout.fragments.count > before;
}

/* Notes fragments up to the level's closing bracket, or to an alias or metadata, which sets
 * `*more`. Returns false if an op defines a value, whose name all of the fragments would have to
 * share. */
static bool scan_ops(Scanner *scanner, Level *level, bool *more) {
  bool has_values = false, is_first = true;
  for (*more = true; *more;) {
    Opening opening = classify(scanner);
    if (level->depth == 0 && (opening == OPENS_ALIAS || opening == OPENS_METADATA))
      break;
    has_values |= opening == OPENS_VALUE;
    bool follows_brace = is_first && (level->depth == 0 || last_is(scanner, '{'));
    if (opening >= OPENS_OP && (follows_brace || last_is(scanner, '}') || last_is(scanner, ')')))
      cut_here(scanner, level);
    is_first &= opening == OPENS_OTHER;

    bool is_past = false;
    if (opening > OPENS_OP && level->depth < BRAID_MAX_NESTING / 2 &&
        scan_module(scanner, level, opening, &is_past))
      close_fragment(scanner, level, level->cut);
    *more = is_past || next_line(scanner, level->floor);
  }
  close_fragment(scanner, level, here(scanner));
  return !has_values;
}

static bool scan_metadata(Scanner *scanner) {
  Tokens tokens = {scanner->at, scanner->end};
  MlirStringRef entries = {0};
  const char *why_serial = braid__scan_metadata(&tokens, &scanner->layout.blobs, &entries);
  if (why_serial) {
    scanner->layout.why_serial = why_serial;
    return false;
  }
  if (entries.data) {
    scanner->line += braid__count_lines(braid__between(scanner->at, entries.data));
    scanner->at = entries.data;
    Cut start = here(scanner);
    scanner->line += braid__count_lines_among_blobs(&scanner->layout.blobs, entries);
    scanner->at += entries.length;
    add_fragment(scanner, FRAGMENT_BLOBS, 0, start, here(scanner));
  }
  scanner->line += braid__count_lines(braid__between(scanner->at, tokens.at));
  scanner->at = tokens.at;
  return next_line(scanner, 0);
}

/* A fragment ends early where aliases give way to ops, or a module begins or ends. */
static bool has_many_short_fragments(const Scanner *scanner) {
  size_t waste = 0;
  BRAID_EACH (fragment, scanner->layout.fragments)
    if (fragment->length < fragment_size_at(scanner, fragment->line, fragment->kind) / 2)
      waste += STARTING_BYTES + fragment->line / PADDED_LINES_PER_BYTE;
  size_t allowance = scanner->size > 0 ? 0 : (size_t)FINELY_CUT_LINES * STARTING_BYTES;
  return waste > allowance + (size_t)(scanner->end - scanner->begin) / 2;
}

static int by_offset(const void *a, const void *b) {
  return BRAID_COMPARE(((const Fragment *)a)->offset, ((const Fragment *)b)->offset);
}

Layout braid__scan(MlirStringRef text, size_t size) {
  if (text.length == 0)
    return (Layout){.why_serial = "it is empty"};
  Scanner scanner = {text.data, text.data + text.length, .at = text.data, .size = size};
  Layout *layout = &scanner.layout;
  for (bool more = true; more && !layout->why_serial;) {
    Opening opening = classify(&scanner);
    if (opening == OPENS_ALIAS)
      more = scan_aliases(&scanner);
    else if (opening == OPENS_METADATA)
      more = scan_metadata(&scanner);
    else if (opening == OPENS_OTHER)
      more = next_line(&scanner, 0);
    else if (!scan_ops(&scanner, &(Level){.kind = FRAGMENT_OPS}, &more))
      layout->why_serial = "a value is defined at the top level";
  }
  if (!layout->why_serial && (scanner.at != scanner.end || scanner.depth != 0))
    layout->why_serial = "its brackets do not pair up";
  if (!layout->why_serial && layout->fragments.count == 0)
    layout->why_serial = "there is nowhere to cut it";
  if (!layout->why_serial && has_many_short_fragments(&scanner))
    layout->why_serial = "its fragments would be too short";
  if (!layout->why_serial)
    BRAID_SORT(layout->fragments, by_offset);
  return *layout;
}

void braid__layout_destroy(Layout *layout) {
  free(layout->fragments.items);
  free(layout->aliases.items);
  free(layout->blobs.items);
}
