/* The graph of the types and attributes in a module's text, which tasks build together.
 *
 *   element  a type or an attribute
 *   child    an element that is directly in the text of another
 *   prefix   the name of an element's alias, without the number that tells it from others */
#ifndef BRAID_PRINT_ELEMENTS_H
#define BRAID_PRINT_ELEMENTS_H

#include "analysis/child_map.h"
#include "bridge/elements.h"
#include "common.h"

typedef struct ElementUse {
  struct Element *element;
  UsedAs as;
} ElementUse;

typedef struct Element {
  ChildEntry entry; /* the key is the type or the attribute */

  /* Written by the task that met it first, and read once all tasks are done. */
  const char *prefix; /* null if it gets no alias */
  const ElementUse *children;
  uint32_t child_count;
  bool is_type;

  /* For aliases.c. */
  bool is_reached, follows_module;
  uint32_t depth;
} Element;

/* What one task saw, in order. A use that repeats an earlier one may be left out. Zero is
 * empty. */
typedef struct ElementUses {
  BRAID_ARRAY(ElementUse) in_order;
  bool has_stray_text;        /* as braid__element_walker_has_stray_text says */
  BRAID_ARRAY(char *) memory; /* of the elements that this task met first */
} ElementUses;

typedef void (*Walk)(MlirOperation module, MlirOpPrintingFlags flags, UseCallback on_use,
                     void *data);

/* Notes what `walk` shows. Each element that `elements` lacks is added to it, with its children and
 * theirs. Any number of threads may share `elements`; none waits for another. */
void braid__collect_uses(ElementUses *uses, ChildMap *elements, Walk walk, MlirOperation module,
                         MlirOpPrintingFlags flags);

/* Frees elements that other uses refer to, so all must go together. */
void braid__element_uses_destroy(ElementUses *uses);

#endif
