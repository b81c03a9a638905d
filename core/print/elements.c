/* A task that meets a new element races to put it in the shared map. The winner asks for its prefix
 * and goes through its children; a loser only keeps the pointer. So an element is described once, a
 * cycle ends where it meets itself, and nobody waits. Which task describes an element depends on
 * the schedule, but what it finds does not. Nor does the depth of its stack, since it keeps the
 * elements that it has won in a list. */
#include "print/elements.h"

#include "print/prefixes.h"
#include "support/hash.h"

enum {
  /* Larger chunks mean fewer calls of malloc, and more that each task leaves unused. */
  CHUNK_BYTES = 16 << 10,
  /* More catch more repeated uses, but crowd the first cache. */
  RECENT_COUNT = 1024,
};

typedef struct Collector {
  ElementUses *uses;
  ChildMap *elements;
  ElementWalker *walker;
  BRAID_ARRAY(Element *) undescribed;
  BRAID_ARRAY(ElementUse) children; /* of the element that is being described */
  Text prefix;
  const char *last_prefix;
  char *unused;
  size_t unused_bytes;
  uintptr_t recent[RECENT_COUNT]; /* addresses, with how each was seen in the low bits */
} Collector;

/* Returns a copy that lasts as long as the uses, and is aligned for an element. */
static void *keep(Collector *collector, const void *bytes, size_t length) {
  size_t room = (length + _Alignof(Element) - 1) / _Alignof(Element) * _Alignof(Element);
  if (room > collector->unused_bytes) {
    collector->unused_bytes = BRAID_MAX(room, CHUNK_BYTES);
    collector->unused = braid__resize(NULL, collector->unused_bytes, 1);
    BRAID_PUSH(collector->uses->memory, collector->unused);
  }
  void *copy = memcpy(collector->unused, bytes, length);
  collector->unused += room;
  collector->unused_bytes -= room;
  return copy;
}

static const char *find_prefix(Collector *collector, const Element *element) {
  MlirStringRef name =
      braid__alias_name_of(collector->walker, element->entry.key, element->is_type);
  if (name.length == 0)
    return NULL;
  if (collector->last_prefix && braid__ref_is(name, collector->last_prefix))
    return collector->last_prefix;
  Text *prefix = &collector->prefix;
  prefix->length = 0;
  braid__add_prefix(prefix, name);
  return collector->last_prefix = keep(collector, braid__text_string(prefix), prefix->length + 1);
}

static void describe(Collector *collector, Element *element) {
  element->prefix = find_prefix(collector, element);
  collector->children.count = 0;
  braid__walk_children(collector->walker, element->entry.key, element->is_type);
  size_t count = collector->children.count;
  if (count > 0)
    element->children = keep(collector, collector->children.items, count * sizeof(ElementUse));
  element->child_count = (uint32_t)count;
}

static ElementUse make_use(Collector *collector, const void *what, UsedAs as) {
  ChildEntry *entry = braid__child_map_find(collector->elements, what);
  if (!entry) {
    Element blank = {{what}, .is_type = as == USED_AS_TYPE || as == USED_AS_OWN_TYPE};
    Element *element = keep(collector, &blank, sizeof blank);
    if ((entry = braid__child_map_insert(collector->elements, &element->entry)) == &element->entry)
      BRAID_PUSH(collector->undescribed, element);
  }
  return (ElementUse){(Element *)entry, as};
}

static void add_child(const void *what, UsedAs as, void *data) {
  Collector *collector = data;
  ElementUse child = make_use(collector, what, as);
  BRAID_PUSH(collector->children, child);
}

static void add_use(const void *what, UsedAs as, void *data) {
  Collector *collector = data;
  uintptr_t both = (uintptr_t)what | as;
  uintptr_t *recent = &collector->recent[braid__mix(both) % RECENT_COUNT];
  if (*recent == both)
    return;
  *recent = both;
  ElementUse use = make_use(collector, what, as);
  BRAID_PUSH(collector->uses->in_order, use);
  while (collector->undescribed.count > 0)
    describe(collector, collector->undescribed.items[--collector->undescribed.count]);
}

void braid__collect_uses(ElementUses *uses, ChildMap *elements, Walk walk, MlirOperation module,
                         MlirOpPrintingFlags flags) {
  Collector collector = {uses, .elements = elements};
  collector.walker =
      braid__element_walker_create(mlirOperationGetContext(module), add_child, &collector);
  walk(module, flags, add_use, &collector);
  uses->has_stray_text = braid__element_walker_has_stray_text(collector.walker);
  braid__element_walker_destroy(collector.walker);
  free((void *)collector.undescribed.items);
  free(collector.children.items);
  free(collector.prefix.data);
}

void braid__element_uses_destroy(ElementUses *uses) {
  BRAID_EACH (chunk, uses->memory)
    free(*chunk);
  free((void *)uses->memory.items);
  free(uses->in_order.items);
}
