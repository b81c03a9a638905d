/* How aliases are spelled: a stem, and for all but the first with that stem, a number. An
 * underscore comes between them if the stem ends in a digit. */
#ifndef BRAID_PRINT_PREFIXES_H
#define BRAID_PRINT_PREFIXES_H

#include "text/names.h"

/* Adds the stem that MLIR makes of a hook's name, which must not be empty. */
void braid__add_stem(Text *text, MlirStringRef name);

/* Returns the index of `stem`, which is added if it is new. Its text must last. */
size_t braid__stems_add(Names *stems, MlirStringRef stem);

/* Whether two of them could give the same alias, as "a" and "a1" could. */
bool braid__stems_may_collide(const Names *stems);

/* Returns the place of each stem in the order of their bytes, for free(). */
uint32_t *braid__stems_rank(const Names *stems);

#endif
