/* Cutting a module into shards, and putting it together again. See braid/split.h.
 *
 * While the module is cut, a shard holds, in the module's order:
 *
 *   copies of earlier children, separator, its own children, separator, copies of later children
 *
 * The copies are of the symbols that its ops name. They go through the same passes as their
 * originals, at the same point of each, so a look-up finds what it would have found in the module.
 * A separator is an empty module, and is left out if there is no copy on that side. */
#ifndef BRAID_SPLIT_SHARDS_H
#define BRAID_SPLIT_SHARDS_H

#include "analysis/references.h"
#include "braid/split.h"
#include "loop/loop.h"
#include "split/split.h"

typedef struct SymbolUse {
  Reference reference;
  bool is_in_body; /* of a function, so a stub does not make it */
  bool reads_body;
} SymbolUse;

/* A child of the module, as it was before the cut. */
typedef struct Child {
  ChildEntry entry; /* the key is its name's text, which the context has interned; or null */
  MlirOperation op;
  size_t shard;

  /* children.c */
  uint64_t size, stub_size; /* in ops */
  BRAID_ARRAY(SymbolUse) uses;
  const char *obstacle; /* what to say of `obstacle_name`, if the child keeps the module whole */
  MlirStringRef obstacle_name;
  ChildMap members; /* of a plain list of symbols, which can be copied one by one */

  /* copies.c: one more than the last shard that was given a stub of it, and the whole of it. */
  size_t stub_copied_to, body_copied_to;
} Child;

typedef struct Member {
  ChildEntry entry; /* as a child's */
  MlirOperation op;
} Member;

typedef struct Copy {
  const Child *original;
  const Member *member; /* if it is not null, the only part that is wanted */
  bool has_bodies;      /* or else it is a stub, whose functions only return */
} Copy;

typedef struct Shard {
  size_t first, count; /* of the children */
  BRAID_ARRAY(Copy) copies;
  MlirOperation op, front_separator, back_separator;
  size_t num_early_copies;
} Shard;

typedef struct Shards {
  MlirOperation module;
  const BraidSplitRule *rule;
  bool is_trial; /* as the site is */
  Child itself;  /* the module without its children, for the symbols that it names */
  BRAID_ARRAY(Child) children;
  ChildMap symbols; /* the children that have names */
  BRAID_ARRAY(Shard) list;
  BRAID_ARRAY(uint64_t) costs;
  Text sizes; /* only for a trace */
  bool has_copies;

  /* declarations.c: the symbols that the rule names. */
  BRAID_ARRAY(Child *) declarations;
  BRAID_ARRAY(MlirOperation) appended;
  ChildMap added_names;

  /* comdats.c */
  BRAID_ARRAY(MlirOperation) comdats;
  ChildMap selectors;
} Shards;

/* Decides where to cut the site's module, and changes nothing. If the module cannot be cut, returns
 * false and writes why. Either way the shards must be destroyed. */
bool braid__shards_plan(Shards *shards, const SplitSite *site, const BraidSplitRule *rule,
                        Text *why_not);
void braid__shards_destroy(Shards *shards);

/* Returns why the pass cannot run on the shards that were planned, or null. */
const char *braid__why_shards_will_not_do(const Shards *shards, const SplitSite *site,
                                          const BraidPass *pass);

/* Between these two the module is empty. The second needs each shard's separators to remain, and
 * leaves the shards' ops for the caller to destroy. */
void braid__shards_cut(Shards *shards);
void braid__shards_merge(Shards *shards);

/* For the work around the passes, which runs none. `in_turn` keeps it on this thread. */
static inline void braid__split_loop(size_t count, void (*body)(void *, size_t), void *data,
                                     bool in_turn) {
  braid__loop_each(braid__strand(), &(BraidLoop){.count = count, .body = body, .data = data}, false,
                   in_turn);
}

static inline void braid__shards_note(const Shards *shards, BraidScope *scope) {
  braid__scope_note(scope, (BraidTraceArg){.key = "shards", .number = (int64_t)shards->list.count});
  if (shards->sizes.data)
    braid__scope_note(scope,
                      (BraidTraceArg){"sizes", shards->sizes.data, .length = shards->sizes.length});
}

static inline bool braid__refuse_for(Text *why_not, const char *before, MlirStringRef name,
                                     const char *after) {
  braid__text_printf(why_not, "%s'%.*s'%s", before, BRAID_REF_ARGS(name), after);
  return false;
}

/* children.c */

/* Adds a Member for the symbol, unless there is one of its name. */
void braid__symbols_add(ChildMap *map, MlirOperation symbol);

/* Fills `children` and `symbols`. Returns false, and writes why, if a child ties them together. */
bool braid__list_children(Shards *shards, Text *why_not);

/* copies.c */

/* Whether a stub of the op leaves out its body, and whether it is a module of its children's stubs.
 */
bool braid__stub_drops_body(MlirOperation op);
bool braid__stub_is_of_children(MlirOperation op);

/* Decides which copies each shard gets. Returns false if that is more than `budget` ops in all. */
bool braid__copies_plan(Shards *shards, uint64_t budget);

/* Makes the shard's op, with its copies and separators. Threads may do this for different shards at
 * once, while nothing changes the module. */
void braid__copies_make(Shards *shards, size_t index);

/* The rest are for the shard's owner. The first says whether the separators are still there, in
 * their order, and the others need that. */
bool braid__separators_remain(const Shard *shard);

/* For a shard that has been restored to how it was cut, with separators that may be new. */
void braid__separators_find(Shard *shard);

/* The first of its own children, or else `back_separator`, which is also where they end. */
MlirOperation braid__first_own_child(const Shard *shard);

#define BRAID_EACH_OWN_CHILD(child, shard)                  \
  for (MlirOperation child = braid__first_own_child(shard); \
       (child).ptr != (shard)->back_separator.ptr; (child) = mlirOperationGetNextInBlock(child))

bool braid__has_copy_of(const Shard *shard, const Child *original);

/* How many of the shard's ops are in copies and separators. */
uint64_t braid__copies_size(const Shard *shard);

/* declarations.c */

static inline bool braid__rule_adds_symbols(const BraidSplitRule *rule) {
  return rule->declares || rule->constants || rule->finds || rule->makes_comdats;
}

/* Finds the functions that the pass looks up by name. Returns false, and writes why, if the module
 * has something else under such a name. */
bool braid__declarations_find(Shards *shards, Text *why_not);

/* After the pass: finds the first of each name that it has added. Returns null, or why the whole
 * pass might have added others, or in another order. */
const char *braid__declarations_choose(Shards *shards);

/* Takes from a shard what the pass added, before its children return. Shards must come in order. */
void braid__declarations_collect(Shards *shards, size_t shard);

/* Once all children have returned, appends the symbols that belong after them. */
void braid__declarations_place(Shards *shards);

/* comdats.c */

#define BRAID_COMDAT_NAME "__llvm_comdat"

/* Takes a shard's table, which the pass has made; and puts one table of them all in the module. */
void braid__comdats_collect(Shards *shards, MlirOperation table);
void braid__comdats_place(Shards *shards);

#endif
