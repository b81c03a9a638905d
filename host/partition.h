/* Deciding what each part holds. The result depends only on the module and the number of parts. */
#ifndef BRAID_HOST_PARTITION_H
#define BRAID_HOST_PARTITION_H

#include "symbols.h"

/* In what form a part has a symbol. Each says more than the one before. */
typedef enum Role {
  ROLE_NONE,
  ROLE_DECLARED,
  ROLE_IMPORTED, /* with its body or value, which the optimizer may use but never emits */
  ROLE_COPIED,   /* as it is, beside the owner's */
  ROLE_OWNED,
} Role;

typedef struct Member {
  const Symbol *symbol;
  Role role;
} Member;

typedef struct Part {
  BRAID_ARRAY(Member) members; /* in the module's order */
  uint64_t cost;               /* in instructions, after inlining */
} Part;

typedef struct Partition {
  Symbols *symbols;
  BRAID_ARRAY(Part) parts;
  bool *is_exported; /* for each symbol: another part refers to its owner's definition */
} Partition;

/* `max_parts` may be 0, for as many as suit the module. `first` may be null. Without `inlines`,
 * only the functions that insist on it are shown to other parts. */
Partition braid__partition(Symbols *symbols, unsigned max_parts, const Symbol *first, bool inlines);
void braid__partition_destroy(Partition *partition);

static inline bool braid__is_exported(const Partition *partition, const Symbol *symbol) {
  return partition->is_exported[symbol - partition->symbols->all.items];
}

#endif
