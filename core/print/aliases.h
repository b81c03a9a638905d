/* Giving a module's aliases the order and the names that MLIR would. */
#ifndef BRAID_PRINT_ALIASES_H
#define BRAID_PRINT_ALIASES_H

#include "bridge/printer.h"
#include "print/elements.h"

/* Zero is empty. */
typedef struct Naming {
  BRAID_ARRAY(Element *) named; /* those with a prefix, in the order in which they were reached */
  bool has_stray_text;
} Naming;

/* Goes through the next of the module's uses, from `first` up to `end`. They must come in the
 * order of the text, once all have been collected. */
void braid__naming_add(Naming *naming, const ElementUses *uses, size_t first, size_t end);

/* Empties `naming`, and gives a table that refers to the elements' prefixes; or returns why only
 * MLIR can name these aliases. */
const char *braid__naming_finish(Naming *naming, Aliases **aliases);

#endif
