/* The scanner goes from line start to line start, stopping only at the bytes that open or close
 * something, and looks at the first token of each line that starts outside all brackets.
 *
 * It cuts before such a line if the line begins with an op's name and the code before it ends with
 * '}' or ')'. An op that spans lines fails the first test, or leaves half an op, which does not
 * parse. */
#include "io/scan.h"

#include "io/input.h"

#include <ctype.h>

typedef struct Scanner {
  const char *begin, *end;
  const char *at;
  size_t line;
  long depth; /* open (, [ and {; angle brackets do not pair up in MLIR */
  char last;  /* the last byte of code before the line that `at` is on */
  size_t spacing;
  Layout layout;
} Scanner;

enum { PLAIN, OPENS, CLOSES, QUOTE, SLASH, NEWLINE };

static const unsigned char classes[256] = {['('] = OPENS,  ['['] = OPENS,  ['{'] = OPENS,
                                           [')'] = CLOSES, [']'] = CLOSES, ['}'] = CLOSES,
                                           ['"'] = QUOTE,  ['/'] = SLASH,  ['\n'] = NEWLINE};

static bool is_blank(char byte) { return byte == ' ' || byte == '\t' || byte == '\r'; }

static bool is_name_byte(char byte) {
  return isalnum((unsigned char)byte) || byte == '_' || byte == '$' || byte == '.';
}

static const char *skip_blanks(const char *at, const char *end) {
  while (at < end && is_blank(*at))
    at++;
  return at;
}

const char *braid__skip_string(const char *at, const char *end) {
  for (at++; at < end && *at != '"' && *at != '\n'; at++)
    at += *at == '\\' && at + 1 < end && at[1] != '\n';
  return at + (at < end && *at == '"');
}

const char *braid__skip_comment(const char *at, const char *end) {
  while (at < end && *at != '\n' && *at != '\r')
    at++;
  return at;
}

static void note_last_code(Scanner *scanner, const char *from, const char *to) {
  while (to > from && is_blank(to[-1]))
    to--;
  if (to > from)
    scanner->last = to[-1];
}

/* Moves to the start of the next line that begins at `ceiling`'s depth or less, and returns true.
 * Stops early, and returns false, at the end or at a bracket that would close below `floor`. */
static bool advance(Scanner *scanner, long floor, long ceiling) {
  const char *at = scanner->at, *end = scanner->end, *code = at;
  for (bool found = false; !found;) {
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
      scanner->depth += classes[(unsigned char)*at++] == OPENS ? 1 : -1;
    }
  }
  scanner->at = at;
  return true;
}

static bool next_line(Scanner *scanner, long depth) { return advance(scanner, depth, depth); }

size_t braid__alias_name_length(MlirStringRef text) {
  size_t length = 1;
  while (length < text.length && (is_name_byte(text.data[length]) || text.data[length] == '-'))
    length++;
  return length;
}

typedef enum LineStart {
  STARTS_OTHER,
  STARTS_OP,
  STARTS_MODULE,
  STARTS_ALIAS,
  STARTS_VALUE
} LineStart;

static LineStart classify(const Scanner *scanner) {
  const char *end = scanner->end, *first = skip_blanks(scanner->at, end), *after = first;
  if (first == end)
    return STARTS_OTHER;
  if (*first == '%')
    return STARTS_VALUE;
  if (*first == '#' || *first == '!') {
    after += braid__alias_name_length(mlirStringRefCreate(first, (size_t)(end - first)));
    after = skip_blanks(after, end);
    return after < end && *after == '=' ? STARTS_ALIAS : STARTS_OTHER;
  }
  if (*first == '"') {
    after = braid__skip_string(first, end);
    if (after == end || *after != '(')
      return STARTS_OTHER;
  } else if (isalpha((unsigned char)*first) || *first == '_') {
    while (after < end && is_name_byte(*after))
      after++;
  }
  static const char *const modules[] = {"module", "builtin.module", "\"builtin.module\"", NULL};
  MlirStringRef name = mlirStringRefCreate(first, (size_t)(after - first));
  if (braid__ref_in(name, modules))
    return STARTS_MODULE;
  return memchr(name.data, '.', name.length) ? STARTS_OP : STARTS_OTHER;
}

static size_t offset_of(const Scanner *scanner) { return (size_t)(scanner->at - scanner->begin); }

/* Notes aliases up to the next op, which it returns, or to the end. */
static LineStart scan_aliases(Scanner *scanner) {
  size_t first = scanner->layout.aliases.count;
  LineStart start;
  for (bool more = true; more; more = next_line(scanner, 0)) {
    if ((start = classify(scanner)) == STARTS_ALIAS) {
      const char *name = skip_blanks(scanner->at, scanner->end);
      BRAID_PUSH(scanner->layout.aliases,
                 (Alias){.offset = (size_t)(name - scanner->begin),
                         .name_length = braid__alias_name_length(
                             mlirStringRefCreate(name, (size_t)(scanner->end - name)))});
    } else if (start != STARTS_OTHER) {
      break;
    }
  }
  size_t end = offset_of(scanner);
  for (size_t i = scanner->layout.aliases.count; i-- > first;) {
    Alias *alias = &scanner->layout.aliases.items[i];
    alias->length = end - alias->offset;
    end = alias->offset;
  }
  return start == STARTS_ALIAS ? STARTS_OTHER : start;
}

/* Notes the cuts among the ops at `floor`'s depth, up to their closing bracket or to an alias. */
static void scan_ops(Scanner *scanner, long floor) {
  Layout *layout = &scanner->layout;
  bool seen_op = false;
  size_t earliest = 0;
  for (bool more = true; more && !layout->obstacle; more = next_line(scanner, floor)) {
    LineStart start = classify(scanner);
    if (start == STARTS_ALIAS)
      break;
    if (start == STARTS_VALUE)
      layout->obstacle = "a value is defined at the top level";
    if (start != STARTS_OP && start != STARTS_MODULE)
      continue;
    if (seen_op && offset_of(scanner) >= earliest &&
        (scanner->last == '}' || scanner->last == ')')) {
      BRAID_PUSH(layout->cuts, (Cut){offset_of(scanner), scanner->line});
      earliest = offset_of(scanner) + scanner->spacing;
    }
    seen_op = true;
  }
  layout->ops_end = offset_of(scanner);
}

/* Tries to read the rest as one module, whose header ends a line, and then aliases. The header may
 * span lines, so the body is taken to begin at the first op after a line that ends in a brace. */
static bool scan_module(Scanner *scanner) {
  long body_depth = *skip_blanks(scanner->at, scanner->end) == '"' ? 2 : 1;
  LineStart start = STARTS_OTHER;
  while (start == STARTS_OTHER || scanner->depth != body_depth || scanner->last != '{') {
    if (!advance(scanner, 0, body_depth) || scanner->depth == 0)
      return false;
    start = classify(scanner);
  }
  scan_ops(scanner, body_depth);
  if (scanner->layout.obstacle)
    return true;
  scanner->layout.has_module = true;
  return !next_line(scanner, 0) || scan_aliases(scanner) == STARTS_OTHER;
}

/* Whether `word` may be the token before an `opener`. If an opener starts its line, a comment could
 * lie between them, and then any use of the word counts. */
static bool opens_after(MlirStringRef text, const char *word, char opener) {
  size_t length = strlen(word);
  const char *end = text.data + text.length;
  for (const char *at = text.data; (at = memchr(at, opener, (size_t)(end - at))); at++) {
    const char *before = at;
    while (before > text.data && (before[-1] == ' ' || before[-1] == '\t'))
      before--;
    if (before > text.data && (before[-1] == '\n' || before[-1] == '\r'))
      return memmem(text.data, text.length, word, length) != NULL;
    if ((size_t)(before - text.data) >= length && before[-1] == word[length - 1] &&
        memcmp(before - length, word, length) == 0)
      return true;
  }
  return false;
}

bool braid__may_have_distinct(MlirStringRef text) { return opens_after(text, "distinct", '['); }

static bool has_file_metadata(MlirStringRef text) {
  const char *end = text.data + text.length;
  for (const char *at = text.data; (at = memchr(at, '#', (size_t)(end - at))); at++)
    if (at - text.data >= 2 && at[-1] == '-' && at[-2] == '{')
      return true;
  return false;
}

/* These are numbered or named afresh by each parser. A match in a comment costs only speed. Each
 * search is for the construct's bracket, which is several times faster than for its word. */
static const char *find_shared_construct(MlirStringRef text) {
  if (braid__is_bytecode(text))
    return "the input is bytecode";
  if (braid__may_have_distinct(text))
    return "it has distinct attributes";
  if (opens_after(text, "dense_resource", '<') || has_file_metadata(text))
    return "it has resources";
  return NULL;
}

Layout braid__scan(MlirStringRef text, size_t spacing) {
  const char *obstacle = text.length > 0 ? find_shared_construct(text) : "it is empty";
  if (obstacle)
    return (Layout){.obstacle = obstacle};
  Scanner scanner = {text.data, text.data + text.length, .at = text.data, .spacing = spacing};
  bool may_be_module = scan_aliases(&scanner) == STARTS_MODULE;

  Scanner before_ops = scanner;
  if (!may_be_module || !scan_module(&scanner)) {
    /* The ops are at the top, and a module among them is one like any other. */
    Layout tried = scanner.layout;
    scanner = before_ops;
    scanner.layout.cuts = tried.cuts;
    scanner.layout.cuts.count = 0;
    scanner.layout.aliases = tried.aliases;
    scanner.layout.aliases.count = before_ops.layout.aliases.count;
    scan_ops(&scanner, 0);
    if (!scanner.layout.obstacle && scan_aliases(&scanner) != STARTS_OTHER)
      scanner.layout.obstacle = "an alias is defined between ops";
  }
  if (!scanner.layout.obstacle && scanner.layout.cuts.count == 0)
    scanner.layout.obstacle = "there is nowhere to cut it";
  return scanner.layout;
}

void braid__layout_destroy(Layout *layout) {
  free(layout->cuts.items);
  free(layout->aliases.items);
}
