/* A task that meets a new term races to put it in the shared map. The winner asks for its stem and
 * goes through its parts; a loser only keeps the pointer. So a term is described once, a cycle ends
 * where it meets itself, and nobody waits. Which task describes a term depends on the schedule, but
 * what it finds does not. Nor does the depth of its stack, since it keeps the terms that it has won
 * in a list. */
#include "print/elements.h"

#include "print/prefixes.h"
#include "support/hash.h"

enum {
  /* Larger chunks mean fewer calls of malloc, and more that each task leaves unused. */
  CHUNK_BYTES = 16 << 10,
  /* More catch more repeated sightings, but crowd the first cache. */
  RECENT_COUNT = 1024,
};

typedef struct Gatherer {
  Sightings *sightings;
  ChildMap *terms;
  Inspector *inspector;
  BRAID_ARRAY(Term *) undescribed;
  BRAID_ARRAY(Sighting) parts; /* of the term that is being described */
  Text stem;
  const char *last_stem;
  char *unused;
  size_t unused_bytes;
  uintptr_t recent[RECENT_COUNT]; /* addresses, with how each was seen in the low bits */
} Gatherer;

/* Returns a copy that lasts as long as the sightings, and is aligned for a term. */
static void *keep(Gatherer *gatherer, const void *bytes, size_t length) {
  size_t room = (length + _Alignof(Term) - 1) / _Alignof(Term) * _Alignof(Term);
  if (room > gatherer->unused_bytes) {
    gatherer->unused_bytes = BRAID_MAX(room, CHUNK_BYTES);
    gatherer->unused = braid__resize(NULL, gatherer->unused_bytes, 1);
    BRAID_PUSH(gatherer->sightings->memory, gatherer->unused);
  }
  void *copy = memcpy(gatherer->unused, bytes, length);
  gatherer->unused += room;
  gatherer->unused_bytes -= room;
  return copy;
}

static const char *find_stem(Gatherer *gatherer, const Term *term) {
  MlirStringRef name = braid__inspect_name(gatherer->inspector, term->entry.key, term->is_type);
  if (name.length == 0)
    return NULL;
  if (gatherer->last_stem && braid__ref_is(name, gatherer->last_stem))
    return gatherer->last_stem;
  Text *stem = &gatherer->stem;
  stem->length = 0;
  braid__add_stem(stem, name);
  return gatherer->last_stem = keep(gatherer, braid__text_string(stem), stem->length + 1);
}

static void describe(Gatherer *gatherer, Term *term) {
  term->stem = find_stem(gatherer, term);
  gatherer->parts.count = 0;
  braid__inspect_parts(gatherer->inspector, term->entry.key, term->is_type);
  size_t count = gatherer->parts.count;
  if (count > 0)
    term->parts = keep(gatherer, gatherer->parts.items, count * sizeof(Sighting));
  term->part_count = (uint32_t)count;
}

static Sighting sight(Gatherer *gatherer, const void *what, SeenAs as) {
  ChildEntry *entry = braid__child_map_find(gatherer->terms, what);
  if (!entry) {
    Term blank = {{what}, .is_type = as == SEEN_AS_TYPE || as == SEEN_AS_OWN_TYPE};
    Term *term = keep(gatherer, &blank, sizeof blank);
    if ((entry = braid__child_map_insert(gatherer->terms, &term->entry)) == &term->entry)
      BRAID_PUSH(gatherer->undescribed, term);
  }
  return (Sighting){(Term *)entry, as};
}

static void see_part(const void *what, SeenAs as, void *data) {
  Gatherer *gatherer = data;
  Sighting part = sight(gatherer, what, as);
  BRAID_PUSH(gatherer->parts, part);
}

static void see_in_op(const void *what, SeenAs as, void *data) {
  Gatherer *gatherer = data;
  uintptr_t both = (uintptr_t)what | as;
  uintptr_t *recent = &gatherer->recent[braid__mix(both) % RECENT_COUNT];
  if (*recent == both)
    return;
  *recent = both;
  Sighting sighting = sight(gatherer, what, as);
  BRAID_PUSH(gatherer->sightings->in_order, sighting);
  while (gatherer->undescribed.count > 0)
    describe(gatherer, gatherer->undescribed.items[--gatherer->undescribed.count]);
}

void braid__sightings_gather(Sightings *sightings, ChildMap *terms, Observe observe,
                             MlirOperation module, MlirOpPrintingFlags flags) {
  Gatherer gatherer = {sightings, .terms = terms};
  gatherer.inspector =
      braid__inspector_create(mlirOperationGetContext(module), see_part, &gatherer);
  observe(module, flags, see_in_op, &gatherer);
  sightings->has_stray_text = braid__inspector_has_stray_text(gatherer.inspector);
  braid__inspector_destroy(gatherer.inspector);
  free((void *)gatherer.undescribed.items);
  free(gatherer.parts.items);
  free(gatherer.stem.data);
}

void braid__sightings_destroy(Sightings *sightings) {
  BRAID_EACH (chunk, sightings->memory)
    free(*chunk);
  free((void *)sightings->memory.items);
  free(sightings->in_order.items);
}
