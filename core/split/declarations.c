/* The symbols that a split pass adds to its module.
 *
 * A whole pass adds each when a child first needs it. So does each shard, for its own children.
 * Going through the shards in order and keeping the first of each name gives the same sequence. */
#include "split/shards.h"

#include <fnmatch.h>

/* Returns the first pattern that matches, or null. A symbol's name is terminated. */
static const char *const *match(MlirStringRef symbol, const char *const *patterns) {
  for (; symbol.data && patterns && *patterns; patterns++)
    if (fnmatch(*patterns, symbol.data, FNM_NOESCAPE) == 0)
      return patterns;
  return NULL;
}

static bool is_comdat(const BraidSplitRule *rule, MlirStringRef symbol) {
  return rule->makes_comdats && braid__ref_is(symbol, BRAID_COMDAT_NAME);
}

static Child *original_of(Shards *shards, MlirStringRef symbol) {
  return (Child *)braid__child_map_find(&shards->symbols, symbol.data);
}

static bool is_new(Shards *shards, MlirStringRef symbol) {
  const BraidSplitRule *rule = shards->rule;
  return symbol.data && !original_of(shards, symbol) &&
         (match(symbol, rule->declares) || match(symbol, rule->constants) ||
          match(symbol, rule->finds));
}

static bool is_plain_declaration(const BraidSplitRule *rule, MlirOperation op) {
  return rule->declared_as && braid__ref_is(braid__op_name(op), rule->declared_as) &&
         !braid_op_has_callable_body(op);
}

bool braid__declarations_find(Shards *shards, Text *why_not) {
  const BraidSplitRule *rule = shards->rule;
  for (size_t i = 0; braid__rule_adds_symbols(rule) && i < shards->children.count; i++) {
    Child *child = &shards->children.items[i];
    MlirStringRef symbol = braid_op_symbol(child->op);
    bool is_declared = match(symbol, rule->declares);
    if (is_comdat(rule, symbol) || (is_declared && !is_plain_declaration(rule, child->op))) {
      braid__text_printf(why_not, "the module has an @%.*s of its own", BRAID_REF_ARGS(symbol));
      return false;
    }
    if (is_declared || match(symbol, rule->finds))
      BRAID_PUSH(shards->declarations, child);
  }
  return true;
}

typedef struct Search {
  Shards *shards;
  bool found;
} Search;

static void look_at_reference(Reference reference, void *data) {
  Search *search = data;
  search->found |= is_new(search->shards, reference.root) &&
                   !braid__child_map_find(&search->shards->added_names, reference.root.data);
}

static MlirWalkResult look_at_op(MlirOperation op, void *search) {
  braid__op_visit_references(op, look_at_reference, search);
  return MlirWalkResultAdvance;
}

static void look_at_copies(Search *search, MlirOperation op, MlirOperation end) {
  for (; op.ptr != end.ptr; op = mlirOperationGetNextInBlock(op))
    if (!is_new(search->shards, braid_op_symbol(op)))
      mlirOperationWalk(op, look_at_op, search, MlirWalkPreOrder);
}

/* Whether the symbol was in the shard before the pass. */
static bool was_there(Shards *shards, const Shard *shard, MlirStringRef symbol) {
  const Child *original = original_of(shards, symbol);
  return original &&
         (&shards->list.items[original->shard] == shard || braid__has_copy_of(shard, original));
}

/* A copy does no harm by needing a symbol that an earlier shard has added. */
const char *braid__declarations_choose(Shards *shards) {
  const BraidSplitRule *rule = shards->rule;
  if (!braid__rule_adds_symbols(rule))
    return NULL;
  Search search = {shards, false};
  BRAID_EACH (shard, shards->list) {
    look_at_copies(&search, braid_op_first_child(shard->op), braid__first_own_child(shard));
    look_at_copies(&search, shard->back_separator, (MlirOperation){NULL});
    BRAID_EACH_CHILD (child, shard->op) {
      MlirStringRef symbol = braid_op_symbol(child);
      if (is_new(shards, symbol))
        braid__symbols_add(&shards->added_names, child);
      else if (rule->finds && symbol.data && !was_there(shards, shard, symbol) &&
               !is_comdat(rule, symbol) && !match(symbol, rule->constants))
        return "it adds a symbol that its rule does not name";
    }
  }
  return search.found ? "shards would add its symbols in another order" : NULL;
}

/* Of the ops that a shard has under one of the rule's names, only the first new one stays, and the
 * original. What this shard has put at the start goes before what earlier ones have. */
void braid__declarations_collect(Shards *shards, size_t shard) {
  const BraidSplitRule *rule = shards->rule;
  MlirOperation front = braid_op_first_child(shards->module);
  MlirOperation op = braid_op_first_child(shards->list.items[shard].op);
  for (MlirOperation next; !mlirOperationIsNull(op); op = next) {
    next = mlirOperationGetNextInBlock(op);
    MlirStringRef symbol = braid_op_symbol(op);
    if (!symbol.data)
      continue;
    const Child *original = original_of(shards, symbol);
    const Member *first = (Member *)braid__child_map_find(&shards->added_names, symbol.data);
    if (is_comdat(rule, symbol)) {
      braid__comdats_collect(shards, op);
    } else if (first && first->op.ptr == op.ptr) {
      mlirOperationRemoveFromParent(op);
      if (rule->appends || match(symbol, rule->finds))
        BRAID_PUSH(shards->appended, op);
      else
        mlirBlockInsertOwnedOperationBefore(braid__body_of(shards->module), front, op);
    } else if (first || (original && original->shard != shard && match(symbol, rule->constants))) {
      mlirOperationDestroy(op);
    }
  }
}

static void append_matches(Shards *shards, const char *const *pattern) {
  BRAID_EACH (op, shards->appended)
    if (match(braid_op_symbol(*op), shards->rule->finds) == pattern)
      mlirBlockAppendOwnedOperation(braid__body_of(shards->module), *op);
}

void braid__declarations_place(Shards *shards) {
  append_matches(shards, NULL);
  for (const char *const *pattern = shards->rule->finds; pattern && *pattern; pattern++)
    append_matches(shards, pattern);
}
