/* How deep MLIR would recurse on a text. Each function reads any bytes. */
#ifndef BRAID_PARSE_LIMITS_H
#define BRAID_PARSE_LIMITS_H

#include "common.h"

typedef enum ExcessKind {
  EXCESS_BRACKETS,       /* of one kind, inside each other */
  EXCESS_ALIASES,        /* in a chain, each of which is defined with the one before */
  EXCESS_CHAIN_BRACKETS, /* of any kind, around the links of such a chain */
  EXCESS_OPERATORS,      /* in one expression */
} ExcessKind;

typedef struct Excess {
  const char *at; /* where a limit is first passed, or null */
  ExcessKind kind;
} Excess;

/* `limit` is that of brackets; the others are in braid/ir.h. */
Excess braid__find_excess(MlirStringRef text, size_t limit);

/* The same for less work, as it takes no notice of aliases. */
bool braid__nests_too_deep(MlirStringRef text, size_t limit);

#endif
