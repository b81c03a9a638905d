#include "text/tokens.h"

#include <ctype.h>

enum { IN_BOTH = IN_WORD | IN_ALIAS };

const unsigned char braid__name_bytes[256] = {
    ['a' ... 'z'] = IN_BOTH, ['A' ... 'Z'] = IN_BOTH, ['0' ... '9'] = IN_BOTH, ['_'] = IN_BOTH,
    ['$'] = IN_BOTH,         ['.'] = IN_BOTH,         ['-'] = IN_ALIAS};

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

size_t braid__count_lines(MlirStringRef text) {
  size_t lines = 0;
  for (size_t i = 0; i < text.length; i++)
    lines += text.data[i] == '\n';
  return lines;
}

char braid__peek(Tokens *tokens) {
  while (tokens->at < tokens->end) {
    char byte = *tokens->at;
    if (byte == '/' && tokens->at + 1 < tokens->end && tokens->at[1] == '/')
      tokens->at = braid__skip_comment(tokens->at, tokens->end);
    else if (byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n')
      tokens->at++;
    else
      return byte;
  }
  return 0;
}

static MlirStringRef rest_of(Tokens *tokens) {
  braid__peek(tokens);
  return braid__between(tokens->at, tokens->end);
}

bool braid__take(Tokens *tokens, const char *expected) {
  bool is_next = braid__ref_starts_with(rest_of(tokens), expected);
  tokens->at += is_next ? strlen(expected) : 0;
  return is_next;
}

MlirStringRef braid__take_word(Tokens *tokens) {
  const char *first = rest_of(tokens).data;
  while (tokens->at < tokens->end && braid__is_name_byte(*tokens->at))
    tokens->at++;
  return tokens->at > first ? braid__between(first, tokens->at) : (MlirStringRef){0};
}

void braid__skip_token(Tokens *tokens) {
  char first = braid__peek(tokens);
  if (first == '"')
    tokens->at = braid__skip_string(tokens->at, tokens->end);
  else if (first == '#' || first == '!')
    tokens->at = braid__skip_alias(tokens->at, tokens->end);
  else if (!braid__take_word(tokens).data && !braid__take(tokens, "{-#"))
    tokens->at += tokens->at < tokens->end;
}

MlirStringRef braid__take_plain_string(Tokens *tokens) {
  MlirStringRef rest = rest_of(tokens);
  const char *quote =
      braid__ref_starts_with(rest, "\"") ? memchr(rest.data + 1, '"', rest.length - 1) : NULL;
  if (!quote || memchr(rest.data, '\\', (size_t)(quote - rest.data)))
    return (MlirStringRef){0};
  tokens->at = quote + 1;
  return braid__between(rest.data + 1, quote);
}

static bool has_control_byte(MlirStringRef text) {
  for (size_t i = 0; i < text.length; i++)
    if (iscntrl((unsigned char)text.data[i]))
      return true;
  return false;
}

MlirStringRef braid__take_key(Tokens *tokens) {
  MlirStringRef rest = rest_of(tokens);
  if (rest.length > 0 && (isalpha((unsigned char)*rest.data) || *rest.data == '_'))
    return braid__take_word(tokens);
  MlirStringRef key = braid__take_plain_string(tokens);
  if (key.length > 0 && !has_control_byte(key))
    return key;
  tokens->at = rest.data;
  return (MlirStringRef){0};
}
