/* Cutting a module into shards, and putting it together again. See braid/split.h. */
#ifndef BRAID_EXEC_SHARDS_H
#define BRAID_EXEC_SHARDS_H

#include "braid/split.h"
#include "exec/run.h"

typedef struct Shard {
  MlirOperation shell; /* the module that holds its children while they are out */
  MlirOperation first; /* while they are at home; null if it has none left */
  size_t count;
} Shard;

typedef struct Shards {
  MlirOperation module;
  const BraidSplitRule *rule;
  BRAID_ARRAY(Shard) list;
  BRAID_ARRAY(uint64_t) costs;

  /* declarations.c: the symbols that the rule names. */
  ChildMap homes;
  BRAID_ARRAY(MlirOperation) declarations, added;
} Shards;

/* Decides where to cut the frame's op, and changes nothing. If the module cannot be cut, returns
 * false and writes why. Either way the shards must be destroyed. */
bool braid__shards_plan(Shards *shards, const Frame *frame, const BraidSplitRule *rule,
                        Text *why_not);
void braid__shards_destroy(Shards *shards);

/* Between these two the module is empty. They can be repeated if the rule adds no symbols. */
void braid__shards_cut(Shards *shards);
void braid__shards_merge(Shards *shards);

/* declarations.c */

static inline bool braid__rule_adds_symbols(const BraidSplitRule *rule) {
  return rule->declares || rule->constants;
}

/* Notes a child of the module, which is to go in that shard. Returns false, and writes why, if the
 * pass would look it up and a copy would not do. */
bool braid__declarations_note(Shards *shards, MlirOperation child, size_t shard, Text *why_not);

/* Gives a shard copies of the declarations that are elsewhere. */
void braid__declarations_lend(Shards *shards, size_t shard);

/* Takes from a shard what was lent to it and what the pass added. Shards must come in order. */
void braid__declarations_collect(Shards *shards, size_t shard);

/* Puts one of each added symbol in the module. */
void braid__declarations_place(Shards *shards);

#endif
