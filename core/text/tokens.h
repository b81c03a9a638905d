/* As much of MLIR's lexical rules as it takes to find one's way in its text. Each function reads
 * any bytes, and never at or past `end`. */
#ifndef BRAID_TEXT_TOKENS_H
#define BRAID_TEXT_TOKENS_H

#include "common.h"

/* For each byte, the kinds of name that may have it. */
enum { IN_WORD = 1, IN_ALIAS = 2 };
extern const unsigned char braid__name_bytes[256];

static inline bool braid__is_name_byte(char byte) {
  return braid__name_bytes[(unsigned char)byte] & IN_WORD;
}

static inline MlirStringRef braid__between(const char *begin, const char *end) {
  return mlirStringRefCreate(begin, (size_t)(end - begin));
}

/* Given the '#' or '!' of an alias, returns what follows its name. */
static inline const char *braid__skip_alias(const char *at, const char *end) {
  for (at++; at < end && braid__name_bytes[(unsigned char)*at] & IN_ALIAS;)
    at++;
  return at;
}

/* Given an opening quote, returns what follows the string; a line's end closes it too. */
const char *braid__skip_string(const char *at, const char *end);

/* For MLIR a carriage return ends a comment, but not a line. */
const char *braid__skip_comment(const char *at, const char *end);

size_t braid__count_lines(MlirStringRef text);

/* Reads tokens in turn. Each call first skips white space and comments. */
typedef struct Tokens {
  const char *at, *end;
} Tokens;

/* The first byte of the next token, or 0 at the end. */
char braid__peek(Tokens *tokens);

/* Moves past `expected` if it comes next, and says whether it did. */
bool braid__take(Tokens *tokens, const char *expected);

/* Moves past the next token, whatever it is. Other punctuation than "{-#" goes a byte at a time. */
void braid__skip_token(Tokens *tokens);

/* A dialect's name, given that of an op, a type or an attribute. */
static inline MlirStringRef braid__dialect_in(MlirStringRef name) {
  const char *dot = memchr(name.data, '.', name.length);
  return dot ? braid__between(name.data, dot) : name;
}

/* A word or a number. Like the next, this returns null `data` and stays put if there is none. */
MlirStringRef braid__take_word(Tokens *tokens);

/* What lies between two quotes, if that has no escape. It is found quickly, however long. */
MlirStringRef braid__take_plain_string(Tokens *tokens);

/* The name of a resource, which is an identifier or a string. */
MlirStringRef braid__take_key(Tokens *tokens);

#endif
