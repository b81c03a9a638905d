#include "parse/names.h"

#include "support/hash.h"
#include "text/simd.h"

#include <limits.h>

/* Open addressing. The hash spares most probes a look at the name. */
typedef struct Slot {
  uint32_t hash;
  uint32_t index_plus_one;
} Slot;

static uint32_t hash_of(NameKind kind, MlirStringRef text) {
  return (uint32_t)braid__hash_bytes(text.data, text.length) + kind;
}

static Slot *slot_of(const Names *names, uint32_t hash, NameKind kind, MlirStringRef text) {
  for (size_t i = hash;; i++) {
    Slot *slot = &names->slots[i & names->mask];
    if (!slot->index_plus_one)
      return slot;
    const Name *name = &names->all.items[slot->index_plus_one - 1];
    if (slot->hash == hash && name->kind == kind && mlirStringRefEqual(name->text, text))
      return slot;
  }
}

void braid__names_reserve(Names *names, size_t count) {
  if (2 * count < names->mask)
    return;
  size_t mask = 63;
  while (mask < 3 * count)
    mask = 2 * mask + 1;
  names->all.capacity = mask / 2 + 1;
  names->all.items = braid__resize(names->all.items, names->all.capacity, sizeof(Name));
  Slot *slots = BRAID_NEW_ARRAY(Slot, mask + 1);
  for (size_t i = 0; names->slots && i <= names->mask; i++) {
    if (!names->slots[i].index_plus_one)
      continue;
    size_t place = names->slots[i].hash;
    while (slots[place & mask].index_plus_one)
      place++;
    slots[place & mask] = names->slots[i];
  }
  free(names->slots);
  names->slots = slots;
  names->mask = mask;
}

size_t braid__names_add(Names *names, Name name) {
  braid__names_reserve(names, names->all.count + 1);
  uint32_t hash = hash_of(name.kind, name.text);
  Slot *slot = slot_of(names, hash, name.kind, name.text);
  if (!slot->index_plus_one) {
    BRAID_PUSH(names->all, name);
    *slot = (Slot){hash, (uint32_t)names->all.count};
  }
  return slot->index_plus_one - 1;
}

size_t braid__names_find(const Names *names, NameKind kind, MlirStringRef text) {
  return names->slots ? (size_t)slot_of(names, hash_of(kind, text), kind, text)->index_plus_one - 1
                      : SIZE_MAX;
}

void braid__names_destroy(Names *names) {
  free(names->all.items);
  free(names->slots);
}

void braid__names_prefetch(const Names *names, NameKind kind, MlirStringRef text) {
  __builtin_prefetch(&names->slots[hash_of(kind, text) & names->mask]);
}

/* A name in the text, and the alias whose definition it is in. */
typedef struct Match {
  uint32_t hash, user;
} Match;

enum { NO_USER = 0 }; /* the first alias has none before it to use */

/* Takes each name with this hash, to spare a look at its text. `seen` has a bit for each name. */
static void use_names(const Names *names, Match match, unsigned char *seen, Uses *uses) {
  for (size_t i = match.hash; names->slots[i & names->mask].index_plus_one; i++) {
    Slot slot = names->slots[i & names->mask];
    if (slot.hash != match.hash)
      continue;
    uint32_t index = slot.index_plus_one - 1;
    if (index < match.user)
      BRAID_PUSH(uses->links, (Link){match.user, index});
    if (seen[index / CHAR_BIT] >> index % CHAR_BIT & 1)
      continue;
    seen[index / CHAR_BIT] |= 1u << index % CHAR_BIT;
    BRAID_PUSH(uses->names, index);
  }
}

static const char *find_byte(const char *at, const char *end, char byte) {
  const char *found = memchr(at, byte, (size_t)(end - at));
  return found ? found : end;
}

void braid__find_aliases(const Names *names, MlirStringRef text, size_t first, Uses *uses) {
  if (names->all.count == 0)
    return;
  BRAID_ARRAY(Match) matches = {0};
  const char *end = text.data + text.length;
  const char *attribute = find_byte(text.data, end, '#'), *type = find_byte(text.data, end, '!');
  uint32_t user = NO_USER;
  for (size_t next = first; attribute < end || type < end;) {
    const char **sigil = attribute < type ? &attribute : &type;
    MlirStringRef name = braid__between(*sigil + 1, braid__skip_alias(*sigil, end));
    if (next < names->all.count && names->all.items[next].text.data == name.data)
      user = (uint32_t)next++;
    BRAID_PUSH(matches, (Match){hash_of(sigil == &type ? NAME_TYPE : NAME_ATTRIBUTE, name), user});
    *sigil = find_byte(name.data + name.length, end, **sigil);
  }
  unsigned char *seen = BRAID_NEW_ARRAY(unsigned char, names->all.count / CHAR_BIT + 1);
  for (size_t i = 0; i < matches.count; i++) {
    if (i + PREFETCH_DISTANCE < matches.count)
      __builtin_prefetch(&names->slots[matches.items[i + PREFETCH_DISTANCE].hash & names->mask]);
    use_names(names, matches.items[i], seen, uses);
  }
  free(seen);
  free(matches.items);
}

/* `*code` is outside strings and comments. Moves it to `place`, or past the one that holds that. */
static bool is_in_code(const char **code, const char *place, const char *end) {
  const char *line = *code < place ? memrchr(*code, '\n', (size_t)(place - *code)) : NULL;
  const char *at = line ? line : *code;
  while (at < place) {
    if (*at == '"')
      at = braid__skip_string(at, end);
    else
      at = *at == '/' && at[1] == '/' ? braid__skip_comment(at, end) : at + 1;
  }
  *code = at;
  return at == place;
}

/* Numbers are compared as text, so each may have only one spelling. */
static bool is_plain_number(MlirStringRef word) {
  enum { MAX_DIGITS = 18 };
  size_t digits = 0;
  while (digits < word.length && (unsigned)(word.data[digits] - '0') < 10)
    digits++;
  return digits == word.length && digits > 0 && digits <= MAX_DIGITS &&
         (digits == 1 || word.data[0] != '0');
}

/* `tokens` are those after the keyword. */
static void read_mention(NameKind kind, Tokens tokens, Uses *uses) {
  if (!braid__take(&tokens, kind == NAME_DISTINCT ? "[" : "<"))
    return;
  Mention mention = {.kind = kind};
  if (kind == NAME_RESOURCE) {
    mention.text = braid__take_key(&tokens);
    uses->has_unusual_mention |= !mention.text.data;
  } else {
    mention.text = braid__take_word(&tokens);
    uses->has_unusual_mention |= !is_plain_number(mention.text);
    mention.needs_parser =
        !braid__take(&tokens, "]") || !braid__take(&tokens, "<") || !braid__take(&tokens, ">");
  }
  BRAID_PUSH(uses->mentions, mention);
}

static void find_mentions(MlirStringRef text, NameKind kind, const char *keyword, Uses *uses) {
  size_t length = strlen(keyword);
  const char *end = text.data + text.length, *code = text.data;
  for (const char *at = text.data; (at = braid__find_word(at, end, keyword, length));
       at += length) {
    bool is_in_name = at > text.data && (braid__is_name_byte(at[-1]) || strchr("%@#!^", at[-1]));
    if (!is_in_name && is_in_code(&code, at, end))
      read_mention(kind, (Tokens){at + length, end}, uses);
  }
}

void braid__find_mentions(MlirStringRef text, Uses *uses) {
  find_mentions(text, NAME_DISTINCT, "distinct", uses);
  find_mentions(text, NAME_RESOURCE, "dense_resource", uses);
}

void braid__uses_destroy(Uses *uses) {
  free(uses->names.items);
  free(uses->links.items);
  free(uses->mentions.items);
}
