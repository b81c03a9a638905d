/* MLIR's rules, which this follows:
 *
 *   - Elements are reached depth first, in the order of the text. Whether an attribute's own
 *     type is one of its children is settled where it is first reached.
 *   - An element is one deeper than its deepest child. If no child has any depth, it has 1 with a
 *     prefix and 0 without. Inside a cycle, an element that is still open counts as childless.
 *   - An alias is defined after the module if only ops' locations lead to it.
 *   - Aliases go by depth, then types before attributes, then by prefix, and then as they were
 *     reached. Those with one prefix are numbered in that order. */
#include "print/aliases.h"

#include "print/prefixes.h"

/* Most elements were last touched long ago, or by another core. */
enum { LOOK_AHEAD = 8 };

static void move_before_module(Element *element) {
  if (!element->follows_module)
    return;
  element->follows_module = false;
  for (size_t i = 0; i < element->child_count; i++)
    move_before_module(element->children[i].element);
}

static void reach(Naming *naming, ElementUse use, bool is_in_op_location) {
  Element *element = use.element;
  if (element->is_reached) {
    if (!is_in_op_location)
      move_before_module(element);
    return;
  }
  element->is_reached = true;
  element->follows_module = is_in_op_location;
  element->depth = element->prefix != NULL;
  if (element->prefix)
    BRAID_PUSH(naming->named, element);
  if (use.as == USED_AS_UNTYPED_ATTRIBUTE && element->child_count > 0)
    element->child_count -= element->children[element->child_count - 1].as == USED_AS_OWN_TYPE;

  uint32_t deepest = 0;
  for (size_t i = 0; i < element->child_count; i++) {
    reach(naming, element->children[i], is_in_op_location);
    deepest = BRAID_MAX(deepest, element->children[i].element->depth);
  }
  if (deepest > 0)
    element->depth = deepest + 1;
}

void braid__naming_add(Naming *naming, const ElementUses *uses, size_t first, size_t end) {
  naming->has_stray_text |= uses->has_stray_text;
  const ElementUse *all = uses->in_order.items;
  for (size_t i = first; i < end; i++) {
    if (i + LOOK_AHEAD < end)
      __builtin_prefetch(all[i + LOOK_AHEAD].element);
    reach(naming, all[i], all[i].as == USED_AS_OP_LOCATION);
  }
}

/* An alias while it is being sorted. */
typedef struct Entry {
  const void *what;
  Prefix *prefix;
  uint32_t keys[2];
  bool is_type, follows_module;
} Entry;

enum { BY_NAME, BY_DEPTH };

static Entry *list_entries(const Naming *naming, Prefixes *prefixes) {
  Entry *entries = BRAID_NEW_ARRAY(Entry, naming->named.count);
  Prefix *prefix = NULL;
  for (size_t i = 0; i < naming->named.count; i++) {
    const Element *element = naming->named.items[i];
    if (i == 0 || element->prefix != naming->named.items[i - 1]->prefix)
      prefix = braid__prefixes_add(prefixes, braid__ref(element->prefix));
    entries[i] = (Entry){element->entry.key, prefix, .keys[BY_DEPTH] = element->depth,
                         element->is_type, element->follows_module};
  }
  braid__prefixes_finish(prefixes);
  return entries;
}

/* A counting sort, which is stable. No key is over twice the number of elements. */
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

static void sort(Entry *entries, size_t count, uint32_t prefix_count) {
  for (Entry *entry = entries; entry < entries + count; entry++)
    entry->keys[BY_NAME] = entry->prefix->rank + (entry->is_type ? 0 : prefix_count);
  Entry *spare = BRAID_NEW_ARRAY(Entry, count);
  sort_by(BY_NAME, entries, spare, count);
  sort_by(BY_DEPTH, spare, entries, count);
  free(spare);
}

static Aliases *make_table(const Entry *entries, size_t count) {
  Aliases *aliases = braid__aliases_create(count);
  for (const Entry *entry = entries; entry < entries + count; entry++)
    braid__aliases_add(aliases, entry->what, entry->prefix->text, entry->prefix->next_number++,
                       entry->is_type, entry->follows_module);
  return aliases;
}

const char *braid__naming_finish(Naming *naming, Aliases **aliases) {
  Prefixes prefixes = {0};
  Entry *entries = list_entries(naming, &prefixes);
  const char *reason = naming->has_stray_text ? "an alias hook writes a name and then declines"
                       : prefixes.may_collide ? "the names of two aliases may collide"
                                              : NULL;
  if (!reason) {
    sort(entries, naming->named.count, prefixes.count);
    *aliases = make_table(entries, naming->named.count);
  }
  free(entries);
  braid__prefixes_destroy(&prefixes);
  free((void *)naming->named.items);
  *naming = (Naming){0};
  return reason;
}
