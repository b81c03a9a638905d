/* How aliases are spelled: a prefix, and for all but the first with that prefix, a number. An
 * underscore comes between them if the prefix ends in a digit. */
#ifndef BRAID_PRINT_PREFIXES_H
#define BRAID_PRINT_PREFIXES_H

#include "common.h"

/* Adds the prefix that MLIR makes of a hook's name, which must not be empty. */
void braid__add_prefix(Text *text, MlirStringRef name);

typedef struct Prefix {
  MlirStringRef text;
  uint32_t rank;        /* its place in the order of their bytes */
  uint32_t next_number; /* types and attributes draw on the same numbers */
} Prefix;

/* Zero is empty. */
typedef struct Prefixes {
  void *tree; /* for tsearch */
  uint32_t count;
  bool may_collide; /* two of them could give the same alias, as "a" and "a1" could */
} Prefixes;

/* Returns the entry for `text`, which is added if it is new, and must last. */
Prefix *braid__prefixes_add(Prefixes *prefixes, MlirStringRef text);

/* Once all are added, this sets their ranks, `count` and `may_collide`. */
void braid__prefixes_finish(Prefixes *prefixes);
void braid__prefixes_destroy(Prefixes *prefixes);

#endif
