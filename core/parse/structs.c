#include "parse/structs.h"

#include "parse/names.h"
#include "text/simd.h"

/* Returns what follows the angle that closes a struct, or null. */
static const char *find_end(Tokens body) {
  for (size_t depth = 0; depth <= BRAID_MAX_NESTING && body.at < body.end;) {
    char next = braid__peek(&body);
    braid__skip_token(&body);
    if (next == '>' && depth == 0)
      return body.at;
    depth += (next == '(') - (next == ')');
  }
  return NULL;
}

/* `tokens` are those after the keyword. A definition that repeats the first is passed over. */
static bool agrees(Tokens *tokens, Names *firsts) {
  if (!braid__take(tokens, "<"))
    return true;
  braid__peek(tokens);
  Tokens body = *tokens;
  braid__skip_token(&body);
  MlirStringRef name = braid__between(tokens->at, body.at);
  if (!braid__take(&body, ","))
    return true;
  size_t index = braid__names_add(firsts, (Name){NAME_TYPE, .text = name});
  Name *first = &firsts->all.items[index];
  if (!first->value) /* the end of its definition; with escapes, a name has several spellings */
    return !memchr(name.data, '\\', name.length) && (first->value = find_end(body));
  size_t length = (size_t)((const char *)first->value - first->text.data);
  tokens->at += BRAID_MIN(length, (size_t)(tokens->end - tokens->at));
  return mlirStringRefEqual(braid__between(name.data, tokens->at),
                            mlirStringRefCreate(first->text.data, length));
}

bool braid__may_redefine_struct(MlirStringRef text) {
  static const char keyword[] = "struct";
  Tokens tokens = {text.data, text.data + text.length};
  Names firsts = {0};
  bool all_agree = true;
  while (all_agree &&
         (tokens.at = braid__find_word(tokens.at, tokens.end, keyword, strlen(keyword)))) {
    tokens.at += strlen(keyword);
    all_agree = agrees(&tokens, &firsts);
  }
  braid__names_destroy(&firsts);
  return !all_agree;
}
