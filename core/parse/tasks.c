#include "parse/tasks.h"

#include "braid/instrument.h"
#include "facts/dialects.h"
#include "parse/limits.h"

enum {
  ALIASES_PER_MICROSECOND = 8,
  SEARCHED_BYTES_PER_MICROSECOND = 512,
  /* MLIR's parser takes some twenty times the size of a list of numbers, and twice that of a
   * string. Larger limits leave more to the workers, and cost more memory for each. */
  BULKY_LIST_BYTES = 32 << 10,
  BULKY_STRING_BYTES = 256 << 10,
  /* A fragment is parsed from a copy. One this large is worth that only in a much larger text. */
  LARGE_COPY_BYTES = 4 << 20,
};

static void add_readers(Readers *readers, MlirStringRef text, const Layout *layout, bool of_ops) {
  BRAID_EACH (fragment, layout->fragments)
    if (fragment->kind != FRAGMENT_BLOBS && (fragment->kind != FRAGMENT_ALIASES) == of_ops)
      BRAID_PUSH(readers->all, (Reader){fragment,
                                        {text.data + fragment->offset, fragment->length},
                                        .first_alias = NO_DEFINER});
}

static Name name_of(MlirStringRef text, MlirStringRef alias, size_t definer) {
  return (Name){*alias.data == '#' ? NAME_ATTRIBUTE : NAME_TYPE,
                {alias.data + 1, alias.length - 1},
                (size_t)(alias.data - text.data),
                .definer = definer};
}

static const char *add_aliases(Readers *readers, MlirStringRef text, const Layout *layout) {
  size_t definer = 0;
  braid__names_reserve(&readers->names, layout->aliases.count);
  for (size_t i = 0; i < layout->aliases.count; i++) {
    if (i + PREFETCH_DISTANCE < layout->aliases.count) {
      Name later = name_of(text, layout->aliases.items[i + PREFETCH_DISTANCE], NO_DEFINER);
      braid__names_prefetch(&readers->names, later.kind, later.text);
    }
    MlirStringRef alias = layout->aliases.items[i];
    const Reader *reader = &readers->all.items[definer];
    definer += alias.data >= reader->text.data + reader->text.length;
    size_t *first = &readers->all.items[definer].first_alias;
    *first = BRAID_MIN(*first, i);
    if (braid__names_add(&readers->names, name_of(text, alias, definer)) != i)
      return "an alias is defined twice";
  }
  return NULL;
}

/* Looks at the text in steps, for one that is all inside a constant. Code has lines, and it has
 * results or arguments. */
static bool has_large_constant(MlirStringRef text) {
  size_t length = 0;
  for (size_t i = 0; i < text.length / BULKY_LIST_BYTES; i++) {
    const char *step = text.data + i * BULKY_LIST_BYTES;
    bool is_code = memchr(step, '\n', BULKY_LIST_BYTES) &&
                   (memchr(step, '=', BULKY_LIST_BYTES) || memchr(step, '(', BULKY_LIST_BYTES));
    length = is_code ? 0 : length + BULKY_LIST_BYTES;
    if (length >= BULKY_STRING_BYTES || (length > 0 && memchr(step, ',', BULKY_LIST_BYTES)))
      return true;
  }
  return false;
}

typedef struct Survey {
  Readers *readers;
  MlirStringRef text;
  const Layout *layout;
  const char *why_no_aliases;
} Survey;

/* The first item lists the aliases. Each other does for one reader what needs no such list. */
static void list_or_look(void *data, size_t index) {
  Survey *survey = data;
  Readers *readers = survey->readers;
  if (index == 0) {
    survey->why_no_aliases = add_aliases(readers, survey->text, survey->layout);
    return;
  }
  Reader *reader = &readers->all.items[index - 1];
  reader->is_bulky = reader->fragment && has_large_constant(reader->text);
  braid__find_mentions(reader->text, &reader->uses);
  reader->why_unsafe =
      braid__why_unsafe_to_parse(readers->context, reader->text, &reader->takes_turns);
}

static const char *survey_text(Readers *readers, MlirStringRef text, const Layout *layout) {
  Survey survey = {readers, text, .layout = layout};
  uint64_t *costs = BRAID_NEW_ARRAY(uint64_t, 1 + readers->all.count);
  costs[0] = layout->aliases.count / ALIASES_PER_MICROSECOND;
  for (size_t i = 0; i < readers->all.count; i++)
    costs[1 + i] = readers->all.items[i].text.length / SEARCHED_BYTES_PER_MICROSECOND;
  braid_phase_loop(1 + readers->all.count, list_or_look, &survey, costs);
  free(costs);
  const char *reason = survey.why_no_aliases;
  for (size_t i = 0; !reason && i < readers->all.count; i++) {
    const Reader *reader = &readers->all.items[i];
    reason = reader->why_unsafe;
    if (reader->is_bulky && reader->text.length > BRAID_MAX(LARGE_COPY_BYTES, text.length / 16))
      reason = "one constant is much of it";
  }
  return reason;
}

/* An alias cannot use a later one, and its parser will say so. */
static void find_uses(void *data, size_t index) {
  Readers *readers = data;
  Reader *reader = &readers->all.items[index];
  braid__find_aliases(&readers->names, reader->text, reader->first_alias, &reader->uses);
  size_t kept = 0;
  BRAID_EACH (use, reader->uses.names)
    if (readers->names.all.items[*use].definer <= index)
      reader->uses.names.items[kept++] = *use;
  reader->uses.names.count = kept;
}

/* A chain has no more brackets than its definitions have bytes, and each of those takes at least
 * four. So this rules out most texts without another look at them. */
static bool may_have_long_chain(const Readers *readers) {
  _Static_assert(BRAID_MAX_CHAIN_BRACKETS <= 4 * BRAID_MAX_ALIAS_CHAIN, "bytes bound both limits");
  const Names *aliases = &readers->names;
  uint32_t *bytes = BRAID_NEW_ARRAY(uint32_t, aliases->all.count); /* in the longest to each */
  size_t longest = 0;
  for (const Reader *reader = readers->all.items; reader->first_alias != NO_DEFINER; reader++) {
    size_t end = reader->fragment->offset + reader->fragment->length;
    BRAID_EACH (link, reader->uses.links) {
      const Name *user = &aliases->all.items[link->user];
      size_t next = link->user + 1 < aliases->all.count ? BRAID_MIN(user[1].offset, end) : end;
      size_t length = bytes[link->used] + (next - user->offset);
      longest = BRAID_MAX(longest, length);
      bytes[link->user] = BRAID_MAX(bytes[link->user], (uint32_t)length);
    }
  }
  free(bytes);
  return longest >= BRAID_MAX_CHAIN_BRACKETS;
}

/* The first reader that mentions a distinct attribute defines it, unless it can be made at once. */
static const char *add_mentions(Readers *readers) {
  Names *names = &readers->names;
  size_t first = names->all.count;
  BRAID_ARRAY(size_t) last_users = {0};
  bool is_usual = true;
  for (size_t i = 0; is_usual && i < readers->all.count; i++) {
    Uses *uses = &readers->all.items[i].uses;
    is_usual = !uses->has_unusual_mention;
    for (size_t j = 0; is_usual && j < uses->mentions.count; j++) {
      Mention mention = uses->mentions.items[j];
      size_t index =
          braid__names_add(names, (Name){mention.kind, mention.text,
                                         .definer = mention.needs_parser ? i : NO_DEFINER});
      if (index - first >= last_users.count)
        BRAID_PUSH(last_users, i);
      else if (last_users.items[index - first] == i)
        continue;
      last_users.items[index - first] = i;
      BRAID_PUSH(uses->names, index);
    }
  }
  free(last_users.items);
  return is_usual ? NULL : "a distinct attribute or a resource is not written as MLIR prints it";
}

/* Whoever uses what an unsafe parser made takes turns too, since the next one may change it. */
static void follow_definers(Readers *readers) {
  size_t *last_followers = BRAID_NEW_ARRAY(size_t, readers->all.count);
  for (size_t i = 0; i < readers->all.count; i++) {
    Reader *reader = &readers->all.items[i];
    BRAID_EACH (use, reader->uses.names) {
      size_t definer = readers->names.all.items[*use].definer;
      if (definer >= i || last_followers[definer] == i)
        continue;
      last_followers[definer] = i;
      reader->takes_turns |= readers->all.items[definer].takes_turns;
      BRAID_PUSH(readers->edges, (BraidEdge){definer, i});
    }
  }
  free(last_followers);
}

/* The turns must come in the order of the text, where the skeleton has no one place. */
static const char *take_turns(Readers *readers) {
  const Reader *previous = NULL;
  BRAID_EACH (reader, readers->all) {
    if (!reader->takes_turns)
      continue;
    if (previous && (!reader->fragment || reader->fragment < previous->fragment))
      return "what is not thread-safe to parse cannot be kept in order";
    if (previous)
      BRAID_PUSH(readers->edges, (BraidEdge){(size_t)(previous - readers->all.items),
                                             (size_t)(reader - readers->all.items)});
    previous = reader;
  }
  return NULL;
}

/* If a name were taken, the one that MLIR picks in its place would depend on the order. */
static const char *make_values(Readers *readers, Blobs *blobs) {
  Names *names = &readers->names;
  BRAID_EACH (blob, *blobs)
    braid__names_add(names, (Name){NAME_RESOURCE, blob->key, .definer = NO_DEFINER});
  BRAID_EACH (name, names->all) {
    if (name->definer != NO_DEFINER)
      continue;
    name->value = name->kind == NAME_DISTINCT
                      ? braid__distinct_create(readers->context)
                      : braid__resource_declare(readers->context, name->text);
    if (!name->value)
      return "the context already has a resource of the same name";
  }
  BRAID_EACH (blob, *blobs) {
    size_t index = braid__names_add(names, (Name){NAME_RESOURCE, .text = blob->key});
    if (!braid__resource_allocate(names->all.items[index].value, blob->digits.length / 2,
                                  blob->alignment, &blob->bytes))
      return "a resource is defined twice";
  }
  return NULL;
}

const char *braid__readers_prepare(Readers *readers, MlirContext context, MlirStringRef text,
                                   Position position, Layout *layout) {
  *readers = (Readers){context, .skeleton = braid__excerpt_of_skeleton(text, position, layout)};
  add_readers(readers, text, layout, false);
  add_readers(readers, text, layout, true);
  BRAID_PUSH(readers->all,
             (Reader){.text = braid__text_ref(&readers->skeleton.text), .first_alias = NO_DEFINER});
  const char *reason = survey_text(readers, text, layout);
  if (reason)
    return reason;
  braid_phase_loop(readers->all.count, find_uses, readers, NULL);
  if (may_have_long_chain(readers) && braid__find_excess(text, BRAID_MAX_NESTING).at)
    return "it nests too deep";
  if ((reason = add_mentions(readers)))
    return reason;
  follow_definers(readers);
  reason = take_turns(readers);
  return reason ? reason : make_values(readers, &layout->blobs);
}

void braid__readers_destroy(Readers *readers, bool keeps_resources) {
  BRAID_EACH (reader, readers->all) {
    if (!mlirBlockIsNull(reader->block))
      mlirBlockDestroy(reader->block);
    braid__uses_destroy(&reader->uses);
  }
  BRAID_EACH (name, readers->names.all)
    if (!keeps_resources && name->kind == NAME_RESOURCE && name->value)
      braid__resource_forget(readers->context, name->text);
  braid__names_destroy(&readers->names);
  braid__excerpt_destroy(&readers->skeleton);
  free(readers->all.items);
  free(readers->edges.items);
}
