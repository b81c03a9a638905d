/* Round, square and curly brackets always pair up outside strings and comments. Angles do not:
 *
 *   - "->" closes nothing. Nor does a '>' unless the innermost open bracket is an angle, as in the
 *     constraint "(d0 >= 0)".
 *   - "<=" opens nothing, and "<-" only before a number. Blanks may lie between the two bytes.
 *   - Any other '<' counts until it is closed, or the bracket around it is, or a value comes.
 *     No type or attribute holds a value, so that ends whatever use an op makes of it.
 *
 * The body of a dialect's type or attribute, as in "#d.a<...>", has rules of its own. MLIR has all
 * of its brackets pair up, and only the dialect's own parser can know a comment there. */
#include "parse/limits.h"

#include "facts/dialects.h"
#include "parse/names.h"
#include "text/simd.h"

#include <ctype.h>

enum { ROUND, SQUARE, CURLY, ANGLE, BRACKET_KINDS };

typedef struct Chain {
  uint32_t aliases, brackets;
} Chain;

typedef struct Nesting {
  const char *end;
  size_t limit;
  size_t depths[BRACKET_KINDS];
  BRAID_ARRAY(size_t) outer_angles; /* for each open bracket but angles, how many lie around it */
  size_t body_depth;                /* of all brackets, just inside a dialect's body; or 0 */
  MlirStringRef body_name;          /* such as "d.a" */
  Excess excess;

  bool follows_chains;
  Names aliases;
  BRAID_ARRAY(Chain) chains; /* the longest that ends at each alias */
  bool is_defining;          /* the last of them */
} Nesting;

static size_t depth_of(const Nesting *nesting) {
  return nesting->outer_angles.count + nesting->depths[ANGLE];
}

static bool is_operator(const Nesting *nesting, const char *angle) {
  if (nesting->body_depth > 0 || (angle + 1 < nesting->end && braid__is_name_byte(angle[1])))
    return false;
  Tokens tokens = {angle + 1, nesting->end};
  if (!braid__take(&tokens, "-"))
    return braid__take(&tokens, "=");
  MlirStringRef word = braid__take_word(&tokens);
  return !word.data || (unsigned)(*word.data - '0') > 9;
}

static void open_bracket(Nesting *nesting, unsigned kind, const char *at) {
  if (kind != ANGLE)
    BRAID_PUSH(nesting->outer_angles, nesting->depths[ANGLE]);
  if (++nesting->depths[kind] > nesting->limit)
    nesting->excess = (Excess){at, EXCESS_BRACKETS};
}

static void close_bracket(Nesting *nesting, unsigned kind) {
  size_t count = nesting->outer_angles.count;
  size_t outer_angles = count > 0 ? nesting->outer_angles.items[count - 1] : 0;
  if (kind == ANGLE) {
    nesting->depths[ANGLE] -= nesting->depths[ANGLE] > outer_angles;
  } else if (nesting->depths[kind] > 0) {
    nesting->depths[kind]--;
    nesting->outer_angles.count--;
    nesting->depths[ANGLE] = outer_angles;
  }
  if (depth_of(nesting) < nesting->body_depth)
    nesting->body_depth = 0;
}

static void forget_angles(Nesting *nesting) {
  nesting->depths[ANGLE] = 0;
  for (size_t i = nesting->outer_angles.count; i > 0 && nesting->outer_angles.items[i - 1] > 0; i--)
    nesting->outer_angles.items[i - 1] = 0;
}

/* Outside its brackets, a definition has a word or a string only at its start and after ':' or
 * "->". Any other begins an op. Returns whether the definition goes on to the next bracket or alias
 * after `at`. */
static bool definition_goes_on(const Nesting *nesting, const char *at) {
  Tokens tokens = {at, nesting->end};
  for (bool expects_word = false;;) {
    char next = braid__peek(&tokens);
    if (next == '=' || next == ':' || next == '-' || next == '>' || next == '+' || next == '@') {
      expects_word = true;
      tokens.at++;
    } else if (next != '"' && !braid__is_name_byte(next)) {
      return next != '%';
    } else if (expects_word) {
      expects_word = false;
      braid__skip_token(&tokens);
    } else {
      return false;
    }
  }
}

static void add_link(Nesting *nesting, Chain before, const char *at) {
  Chain *chain = &nesting->chains.items[nesting->chains.count - 1];
  chain->aliases = BRAID_MAX(chain->aliases, before.aliases + 1);
  chain->brackets = BRAID_MAX(chain->brackets, before.brackets + (uint32_t)depth_of(nesting));
  if (chain->aliases > BRAID_MAX_ALIAS_CHAIN)
    nesting->excess = (Excess){at, EXCESS_ALIASES};
  else if (chain->brackets > BRAID_MAX_CHAIN_BRACKETS)
    nesting->excess = (Excess){at, EXCESS_CHAIN_BRACKETS};
}

/* In "@g : !t = 0", a name that is already defined comes before a '='. */
static void meet_alias(Nesting *nesting, const char *sigil, const char *after) {
  Name name = {*sigil == '#' ? NAME_ATTRIBUTE : NAME_TYPE,
               .text = braid__between(sigil + 1, after)};
  if (depth_of(nesting) == 0 && braid__peek(&(Tokens){after, nesting->end}) == '=') {
    nesting->is_defining = braid__names_add(&nesting->aliases, name) == nesting->chains.count;
    if (nesting->is_defining)
      BRAID_PUSH(nesting->chains, (Chain){.aliases = 1});
  } else if (nesting->is_defining) {
    size_t index = braid__names_find(&nesting->aliases, name.kind, name.text);
    if (index < nesting->chains.count - 1)
      add_link(nesting, nesting->chains.items[index], sigil);
  }
}

/* Returns what follows the name, or the angle that opens its body. */
static const char *pass_name(Nesting *nesting, const char *sigil) {
  const char *after = braid__skip_alias(sigil, nesting->end);
  if (after == nesting->end || *after != '<') {
    if (nesting->follows_chains)
      meet_alias(nesting, sigil, after);
    return after;
  }
  open_bracket(nesting, ANGLE, after);
  if (nesting->body_depth == 0) {
    nesting->body_depth = depth_of(nesting);
    nesting->body_name = braid__between(sigil + 1, after);
  }
  return after + 1;
}

/* A body may hold something like a URL, unless MLIR's lexer is known to read it. */
static bool is_comment(const Nesting *nesting, const char *slash) {
  if (slash + 1 == nesting->end || slash[1] != '/')
    return false;
  return nesting->body_depth == 0 ||
         (slash[-1] != ':' &&
          braid__dialect_has(braid__dialect_in(nesting->body_name), BRAID_DIALECT_PARSES_SAFELY));
}

enum { PLAIN, QUOTE, SLASH, VALUE, NAME, OPENS, CLOSES = OPENS + BRACKET_KINDS };

static const unsigned char classes[256] = {
    ['"'] = QUOTE,          ['/'] = SLASH,          ['%'] = VALUE,
    ['#'] = NAME,           ['!'] = NAME,           ['('] = OPENS + ROUND,
    [')'] = CLOSES + ROUND, ['['] = OPENS + SQUARE, [']'] = CLOSES + SQUARE,
    ['{'] = OPENS + CURLY,  ['}'] = CLOSES + CURLY, ['<'] = OPENS + ANGLE,
    ['>'] = CLOSES + ANGLE};

/* Takes what begins at a byte that is not plain, and returns what follows. `plain` is where the
 * plain bytes before it began. */
static const char *pass_token(Nesting *nesting, const char *plain, const char *at) {
  unsigned class = classes[(unsigned char)*at];
  bool is_in_body = nesting->body_depth > 0;
  switch (class) {
  case QUOTE:
    return braid__skip_string(at, nesting->end);
  case SLASH:
    return is_comment(nesting, at) ? braid__skip_comment(at, nesting->end) : at + 1;
  case VALUE:
    if (!is_in_body && nesting->depths[ANGLE] > 0)
      forget_angles(nesting);
    return at + 1;
  case NAME:
    at = pass_name(nesting, at);
    /* To the lexer, a '-' is part of a name. In a body it may still begin an arrow. */
    at -= is_in_body && at[-1] == '-';
    break;
  default:
    if (*at == '>' && at > plain && at[-1] == '-')
      return at + 1;
    if (class >= CLOSES)
      close_bracket(nesting, class - CLOSES);
    else if (*at != '<' || !is_operator(nesting, at))
      open_bracket(nesting, class - OPENS, at);
    at++;
  }
  if (nesting->is_defining && depth_of(nesting) == 0)
    nesting->is_defining = definition_goes_on(nesting, at);
  return at;
}

static const char *skip_plain(const char *at, const char *end) {
  enum { STEP = 8 }; /* bytes for each test of the end */
  for (; end - at >= STEP; at += STEP)
    for (size_t i = 0; i < STEP; i++)
      if (classes[(unsigned char)at[i]] != PLAIN)
        return at + i;
  while (at < end && classes[(unsigned char)*at] == PLAIN)
    at++;
  return at;
}

static Excess measure(MlirStringRef text, size_t limit, bool follows_chains) {
  const char *at = text.data, *end = at + text.length;
  Nesting nesting = {end, limit, .follows_chains = follows_chains};
  while (at < end && !nesting.excess.at) {
    const char *plain = at;
    at = skip_plain(at, end);
    if (at < end)
      at = pass_token(&nesting, plain, at);
  }
  braid__names_destroy(&nesting.aliases);
  free(nesting.chains.items);
  free(nesting.outer_angles.items);
  return nesting.excess;
}

/* An expression that is too long covers a whole step of the text. */
enum { EXPRESSION_STEP = BRAID_MAX_OPERATORS / 2 };

/* No expression has a ',' or a ':', or looks like hexadecimal data or a skeleton's empty lines. */
static bool may_be_in_expression(const char *step) {
  enum { SAMPLE = 256 };
  size_t idle = 0;
  while (idle < SAMPLE && (isxdigit((unsigned char)step[idle]) || step[idle] == '\n'))
    idle++;
  return idle < SAMPLE && !memchr(step, ',', EXPRESSION_STEP) &&
         !memchr(step, ':', EXPRESSION_STEP);
}

/* Reads on until an expression ends at or past `goal`. Returns an operator too many, or null. */
static const char *count_operators(Tokens *tokens, const char *goal) {
  static const char *const operators[] = {"+", "-", "*", "floordiv", "ceildiv", "mod", NULL};
  size_t count = 0;
  for (char first; (first = braid__peek(tokens));) {
    const char *token = tokens->at;
    braid__skip_token(tokens);
    if (strchr(",:={}<>[]", first)) {
      if (token >= goal)
        break;
      count = 0;
    } else if (braid__ref_in(braid__between(token, tokens->at), operators) &&
               ++count > BRAID_MAX_OPERATORS) {
      return token;
    }
  }
  return NULL;
}

/* The count begins in the step before, at the start of a line, where no string is open. */
static const char *find_long_expression(MlirStringRef text) {
  Tokens tokens = {text.data, text.data + text.length};
  const char *found = NULL;
  for (size_t i = 0; !found && i < text.length / EXPRESSION_STEP; i++) {
    const char *step = text.data + i * EXPRESSION_STEP;
    if (step < tokens.at || !may_be_in_expression(step))
      continue;
    size_t gap = (size_t)(step - tokens.at);
    const char *line =
        gap > EXPRESSION_STEP ? memrchr(tokens.at, '\n', gap - EXPRESSION_STEP) : NULL;
    tokens.at = line ? line : tokens.at;
    found = count_operators(&tokens, step + EXPRESSION_STEP);
  }
  return found;
}

Excess braid__find_excess(MlirStringRef text, size_t limit) {
  if (text.length == 0)
    return (Excess){0};
  Excess excess = measure(text, limit, true);
  return excess.at ? excess : (Excess){find_long_expression(text), EXCESS_OPERATORS};
}

bool braid__nests_too_deep(MlirStringRef text, size_t limit) {
  if (text.length == 0)
    return false;
  bool has_few_brackets = braid__has_few_openers(text.data, text.data + text.length, limit);
  return (!has_few_brackets && measure(text, limit, false).at) || find_long_expression(text);
}
