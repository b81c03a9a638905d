/*   text        = ["version" "1"] {declaration}
 *   declaration = ("pass" | "dialect") list fact {fact}
 *   fact        = word ["=" list]
 *   list        = item {"," item}
 *
 * A line break is a space like any other. */
#include "facts/declarations.h"

#define SPACES " \t\r\n"

typedef enum WordKind { THREADING, SAFETY, SWITCH, ITEM, LIST } WordKind;

typedef struct Word {
  const char *spelling;
  WordKind kind;
  size_t value; /* of the first two kinds; of the others, the offset of the field */
  bool is_of_dialects, needs_splits;
} Word;

#define AT(field) .value = offsetof(Declaration, field)
#define IN_RULE(field) AT(rule.field), .needs_splits = true

static const Word words[] = {
    {"writes-parent", THREADING, .value = BRAID_THREADING_WRITES_PARENT},
    {"serial", THREADING, .value = BRAID_THREADING_SERIAL},
    {"on-caller", THREADING, .value = BRAID_THREADING_CALLER},
    {"whole", ITEM, AT(why_whole)},
    {"splits", SWITCH, AT(splits)},
    {"keeps-symbols", SWITCH, IN_RULE(keeps_symbols)},
    {"required-option", ITEM, IN_RULE(required_option)},
    {"unless-ops", LIST, IN_RULE(unless_ops)},
    {"unless-flags", LIST, IN_RULE(unless_flags)},
    {"declares", LIST, IN_RULE(declares)},
    {"declared-as", ITEM, IN_RULE(declared_as)},
    {"constants", LIST, IN_RULE(constants)},
    {"appends", SWITCH, IN_RULE(appends)},
    {"finds", LIST, IN_RULE(finds)},
    {"makes-comdats", SWITCH, IN_RULE(makes_comdats)},
    {"parses-safely", SAFETY, BRAID_DIALECT_PARSES_SAFELY, .is_of_dialects = true},
    {"prints-safely", SAFETY, BRAID_DIALECT_PRINTS_SAFELY, .is_of_dialects = true},
    {"verifies-locally", SAFETY, BRAID_DIALECT_VERIFIES_LOCALLY, .is_of_dialects = true},
    {"rewrites-locally", SAFETY, BRAID_DIALECT_REWRITES_LOCALLY, .is_of_dialects = true},
    {"ends-ops-clearly", SAFETY, BRAID_DIALECT_ENDS_OPS_CLEARLY, .is_of_dialects = true},
    {"except", LIST, AT(exceptions), .is_of_dialects = true},
    {"unvetted", SWITCH, AT(is_unvetted), .is_of_dialects = true},
};

const char *braid__safety_word(unsigned flag) {
  const Word *word = words;
  while (word->kind != SAFETY || word->value != flag)
    word++;
  return word->spelling;
}

void braid__declarations_add_name(Text *text, MlirStringRef name) {
  char *copy = braid__copy_string(name.data, name.length);
  braid__text_printf(text, strpbrk(copy, SPACES "#,") ? "\"%s\"" : "%s", copy);
  free(copy);
}

typedef struct Reader {
  const char *next;
  const char *place;
  bool is_file;
  unsigned line, token_line; /* those of `next`, and of what a problem is about */
} Reader;

static void skip_spaces(Reader *reader) {
  for (;; reader->next++) {
    if (*reader->next == '#')
      reader->next += strcspn(reader->next, "\r\n");
    if (!*reader->next || !strchr(SPACES, *reader->next))
      return;
    reader->line += *reader->next == '\n' || (*reader->next == '\r' && reader->next[1] != '\n');
  }
}

static void advance(Reader *reader, size_t length) {
  reader->token_line = reader->line;
  reader->next += length;
  skip_spaces(reader);
}

static bool is_at(const Reader *reader, const char *token) {
  size_t length = strchr(",=", *token) ? 1 : strcspn(reader->next, SPACES "#,=");
  return length == strlen(token) && strncmp(reader->next, token, length) == 0;
}

static bool take(Reader *reader, const char *token) {
  bool is_there = is_at(reader, token);
  if (is_there)
    advance(reader, strlen(token));
  return is_there;
}

static Problem expected(Reader *reader, const char *what) {
  if (!*reader->next)
    return braid__problem("expected %s at the end", what);
  reader->token_line = reader->line;
  Text found = {0};
  braid__text_add_printable(&found, reader->next, strcspn(reader->next, SPACES));
  Problem problem = braid__problem("expected %s, not '%s'", what, braid__text_string(&found));
  free(found.data);
  return problem;
}

static Problem read_item(Reader *reader, const char **item) {
  size_t quotes = *reader->next == '"';
  const char *start = reader->next + quotes;
  size_t length = strcspn(start, quotes ? "\"\r\n" : SPACES "#,\"");
  if (length == 0 || (quotes && start[length] != '"'))
    return expected(reader, "a name, or text between double quotes");
  *item = braid__copy_string(start, length);
  advance(reader, length + 2 * quotes);
  return NULL;
}

static Problem read_list(Reader *reader, const char *const **list) {
  BRAID_ARRAY(const char *) items = {0};
  Problem problem = NULL;
  do {
    BRAID_PUSH(items, NULL);
    problem = read_item(reader, &items.items[items.count - 1]);
  } while (!problem && take(reader, ","));
  BRAID_PUSH(items, NULL);
  *list = items.items;
  return problem;
}

static Problem expected_fact(Reader *reader, bool is_of_dialects) {
  Text choices = {0};
  for (const Word *word = words; word < words + BRAID_COUNT(words); word++)
    if (word->is_of_dialects == is_of_dialects)
      braid__text_printf(&choices, "%s %s", choices.length ? "," : "one of", word->spelling);
  Problem problem = expected(reader, braid__text_string(&choices));
  free(choices.data);
  return problem;
}

static Problem read_value(Reader *reader, const Word *word, void *field) {
  if (!take(reader, "="))
    return braid__problem("'%s' needs a value after '='", word->spelling);
  if (word->kind == ITEM ? *(const char **)field != NULL : *(const char *const **)field != NULL)
    return braid__problem("'%s' is given twice", word->spelling);
  return word->kind == ITEM ? read_item(reader, (const char **)field)
                            : read_list(reader, (const char *const **)field);
}

static Problem read_fact(Reader *reader, Declaration *declaration) {
  for (const Word *word = words; word < words + BRAID_COUNT(words); word++) {
    if (word->is_of_dialects != declaration->is_of_dialects || !take(reader, word->spelling))
      continue;
    if (word->needs_splits && !declaration->splits)
      return braid__problem("'%s' must come after 'splits'", word->spelling);
    if (word->kind == THREADING)
      declaration->threading = BRAID_MAX(declaration->threading, (BraidThreading)word->value);
    else if (word->kind == SAFETY)
      declaration->safety |= (unsigned)word->value;
    else if (word->kind == SWITCH)
      *((bool *)declaration + word->value) = true;
    else
      return read_value(reader, word, (char *)declaration + word->value);
    return NULL;
  }
  return expected_fact(reader, declaration->is_of_dialects);
}

static char *place_of_token(const Reader *reader) {
  return reader->is_file ? braid__format("%s:%u", reader->place, reader->token_line)
                         : braid__format("%s", reader->place);
}

static Problem read_declaration(Reader *reader, Declaration *declaration) {
  declaration->is_of_dialects = take(reader, "dialect");
  if (!declaration->is_of_dialects && !take(reader, "pass"))
    return expected(reader, "'pass' or 'dialect'");
  declaration->place = place_of_token(reader);
  Problem problem = read_list(reader, &declaration->names);
  while (!problem && !(problem = read_fact(reader, declaration)))
    if (!*reader->next || is_at(reader, "pass") || is_at(reader, "dialect"))
      break;
  if (!problem && declaration->splits && declaration->why_whole)
    return braid__problem("'splits' and 'whole' contradict each other");
  if (!problem && declaration->rule.declares && !declaration->rule.declared_as)
    return braid__problem("'declares' needs 'declared-as'");
  return problem;
}

static Problem read_all(Reader *reader, Declaration **list) {
  skip_spaces(reader);
  bool has_version = take(reader, "version");
  if (reader->is_file && !has_version)
    return expected(reader, "'version 1'");
  if (has_version && !take(reader, "1"))
    return expected(reader, "1, the only version that this Braid reads");
  Problem problem = NULL;
  for (bool needs_one = !has_version; !problem && (needs_one || *reader->next); needs_one = false)
    problem = read_declaration(reader, braid__declarations_append(list, &(Declaration){0}));
  return problem;
}

Problem braid__declarations_parse(Declaration **list, const char *text, const char *place,
                                  bool is_file) {
  static const char byte_order_mark[] = "\xEF\xBB\xBF";
  if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
    text += strlen(byte_order_mark);
  Reader reader = {text, place, is_file, 1, 1};
  Problem problem = read_all(&reader, list);
  char *where = place_of_token(&reader);
  problem = braid__problem_in(problem, "%s", where);
  free(where);
  return problem;
}

Problem braid__declarations_read(Declaration **list, const char *path) {
  Text text = {0};
  int error = braid__text_add_file(&text, path);
  Problem problem = NULL;
  if (error)
    problem = braid__problem("cannot read the declarations in '%s': %s", path, strerror(error));
  else if (strlen(braid__text_string(&text)) < text.length)
    problem = braid__problem("'%s' has a zero byte, as UTF-16 does; save it as UTF-8", path);
  else
    problem = braid__declarations_parse(list, text.data, path, true);
  free(text.data);
  return problem;
}

Declaration *braid__declarations_append(Declaration **list, const Declaration *declaration) {
  static BRAID_ARRAY(Declaration *) all; /* so that none counts as a leak */
  while (*list)
    list = &(*list)->next;
  *list = BRAID_NEW(Declaration);
  BRAID_PUSH(all, *list);
  **list = *declaration;
  (*list)->next = NULL;
  return *list;
}
