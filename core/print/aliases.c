/* MLIR's rules, which this follows:
 *
 *   - Terms are reached depth first, in the order of the text. Whether an attribute's own type is
 *     one of its parts is settled where it is first reached.
 *   - A term is one deeper than its deepest part. If no part has any depth, it has 1 with a stem
 *     and 0 without. Inside a cycle, a term that is still open counts as having no parts.
 *   - An alias is defined after the module if only ops' locations lead to it.
 *   - Aliases go by depth, then types before attributes, then by stem, and then as they were
 *     reached. Those with one stem are numbered in that order. */
#include "print/aliases.h"

#include "print/prefixes.h"

/* Most terms were last touched long ago, or by another core. */
enum { LOOK_AHEAD = 8 };

static void move_before_module(Term *term) {
  if (!term->follows_module)
    return;
  term->follows_module = false;
  for (size_t i = 0; i < term->part_count; i++)
    move_before_module(term->parts[i].term);
}

static void reach(Naming *naming, Sighting sighting, bool is_in_op_location) {
  Term *term = sighting.term;
  if (term->is_reached) {
    if (!is_in_op_location)
      move_before_module(term);
    return;
  }
  term->is_reached = true;
  term->follows_module = is_in_op_location;
  term->depth = term->stem != NULL;
  if (term->stem)
    BRAID_PUSH(naming->named, term);
  if (sighting.as == SEEN_AS_UNTYPED_ATTRIBUTE && term->part_count > 0)
    term->part_count -= term->parts[term->part_count - 1].as == SEEN_AS_OWN_TYPE;

  uint32_t deepest = 0;
  for (size_t i = 0; i < term->part_count; i++) {
    reach(naming, term->parts[i], is_in_op_location);
    deepest = BRAID_MAX(deepest, term->parts[i].term->depth);
  }
  if (deepest > 0)
    term->depth = deepest + 1;
}

void braid__naming_add(Naming *naming, const Sightings *sightings, size_t first, size_t end) {
  naming->has_stray_text |= sightings->has_stray_text;
  const Sighting *all = sightings->in_order.items;
  for (size_t i = first; i < end; i++) {
    if (i + LOOK_AHEAD < end)
      __builtin_prefetch(all[i + LOOK_AHEAD].term);
    reach(naming, all[i], all[i].as == SEEN_AS_OP_LOCATION);
  }
}

/* An alias while it is being sorted. */
typedef struct Entry {
  const void *what;
  uint32_t keys[2];
  uint32_t stem_index;
  bool is_type, follows_module;
} Entry;

enum { BY_NAME, BY_DEPTH };

static Entry *list_entries(const Naming *naming, Names *stems) {
  Entry *entries = BRAID_NEW_ARRAY(Entry, naming->named.count);
  const char *last_stem = NULL;
  uint32_t stem_index = 0;
  for (size_t i = 0; i < naming->named.count; i++) {
    const Term *term = naming->named.items[i];
    if (i == 0 || term->stem != last_stem)
      stem_index = (uint32_t)braid__stems_add(stems, braid__ref(last_stem = term->stem));
    entries[i] = (Entry){term->entry.key, .keys[BY_DEPTH] = term->depth, stem_index, term->is_type,
                         term->follows_module};
  }
  return entries;
}

/* A counting sort, which is stable. No key is over twice the number of terms. */
static void sort_by(size_t key, const Entry *from, Entry *to, size_t count) {
  size_t highest = 0;
  for (size_t i = 0; i < count; i++)
    highest = BRAID_MAX(highest, from[i].keys[key]);
  size_t *starts = BRAID_NEW_ARRAY(size_t, highest + 2);
  for (size_t i = 0; i < count; i++)
    starts[from[i].keys[key] + 1]++;
  for (size_t i = 0; i < highest; i++)
    starts[i + 1] += starts[i];
  for (size_t i = 0; i < count; i++)
    to[starts[from[i].keys[key]]++] = from[i];
  free(starts);
}

static void sort(Entry *entries, size_t count, const Names *stems) {
  uint32_t *ranks = braid__stems_rank(stems), stem_count = (uint32_t)stems->all.count;
  for (Entry *entry = entries; entry < entries + count; entry++)
    entry->keys[BY_NAME] = ranks[entry->stem_index] + (entry->is_type ? 0 : stem_count);
  Entry *spare = BRAID_NEW_ARRAY(Entry, count);
  sort_by(BY_NAME, entries, spare, count);
  sort_by(BY_DEPTH, spare, entries, count);
  free(spare);
  free(ranks);
}

static Aliases *make_table(const Entry *entries, size_t count, const Names *stems) {
  Aliases *aliases = braid__aliases_create(count);
  uint32_t *next_numbers = BRAID_NEW_ARRAY(uint32_t, stems->all.count);
  for (const Entry *entry = entries; entry < entries + count; entry++)
    braid__aliases_add(aliases, entry->what, stems->all.items[entry->stem_index].text,
                       next_numbers[entry->stem_index]++, entry->is_type, entry->follows_module);
  free(next_numbers);
  return aliases;
}

const char *braid__naming_finish(Naming *naming, Aliases **aliases) {
  Names stems = {0};
  Entry *entries = list_entries(naming, &stems);
  const char *reason = naming->has_stray_text ? "an alias hook writes a name and then declines"
                       : braid__stems_may_collide(&stems) ? "the names of two aliases may collide"
                                                          : NULL;
  if (!reason) {
    sort(entries, naming->named.count, &stems);
    *aliases = make_table(entries, naming->named.count, &stems);
  }
  free(entries);
  braid__names_destroy(&stems);
  free((void *)naming->named.items);
  *naming = (Naming){0};
  return reason;
}
