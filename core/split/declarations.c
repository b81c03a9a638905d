/* The symbols that a split pass adds to its module.
 *
 * A whole pass adds each when a child first needs it. So does each shard, for its own children.
 * Going through the shards in order and keeping the first of each name gives the same sequence. */
#include "split/shards.h"

static bool matches(MlirStringRef symbol, const char *const *patterns) {
  for (; symbol.data && patterns && *patterns; patterns++) {
    size_t length = strcspn(*patterns, "*");
    bool is_prefix = (*patterns)[length];
    if ((is_prefix ? symbol.length >= length : symbol.length == length) &&
        memcmp(symbol.data, *patterns, length) == 0)
      return true;
  }
  return false;
}

static bool is_named_by(const BraidSplitRule *rule, MlirStringRef symbol) {
  return matches(symbol, rule->declares) || matches(symbol, rule->constants);
}

static bool is_new(Shards *shards, MlirStringRef symbol) {
  return is_named_by(shards->rule, symbol) && !braid__child_map_find(&shards->symbols, symbol.data);
}

bool braid__declarations_find(Shards *shards, Text *why_not) {
  const BraidSplitRule *rule = shards->rule;
  for (size_t i = 0; rule->declares && i < shards->children.count; i++) {
    Child *child = &shards->children.items[i];
    MlirStringRef symbol = braid_op_symbol(child->op);
    if (!matches(symbol, rule->declares))
      continue;
    if (!rule->declared_as || !braid__ref_is(braid__op_name(child->op), rule->declared_as) ||
        braid_op_has_callable_body(child->op)) {
      braid__text_printf(why_not, "the module has an @%.*s of its own", BRAID_REF_ARGS(symbol));
      return false;
    }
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

/* A copy does no harm by needing a symbol that an earlier shard has added. */
bool braid__declarations_choose(Shards *shards) {
  if (!braid__rule_adds_symbols(shards->rule))
    return true;
  Search search = {shards, false};
  BRAID_EACH (shard, shards->list) {
    look_at_copies(&search, braid_op_first_child(shard->op), braid__first_own_child(shard));
    look_at_copies(&search, shard->back_separator, (MlirOperation){NULL});
    BRAID_EACH_CHILD (child, shard->op)
      if (is_new(shards, braid_op_symbol(child)))
        braid__symbols_add(&shards->added_names, child);
  }
  return !search.found;
}

void braid__declarations_collect(Shards *shards, size_t shard) {
  BRAID_ARRAY(MlirOperation) named = {0};
  BRAID_EACH_CHILD (child, shards->list.items[shard].op)
    if (is_named_by(shards->rule, braid_op_symbol(child)))
      BRAID_PUSH(named, child);
  /* In the order in which they were made. */
  for (size_t i = 0; i < named.count; i++) {
    MlirOperation op = named.items[shards->rule->appends ? i : named.count - 1 - i];
    MlirStringRef symbol = braid_op_symbol(op);
    const Child *original = (Child *)braid__child_map_find(&shards->symbols, symbol.data);
    const Member *first = (Member *)braid__child_map_find(&shards->added_names, symbol.data);
    if (!original && first->op.ptr == op.ptr) {
      mlirOperationRemoveFromParent(op);
      BRAID_PUSH(shards->added, op);
    } else if (!original || original->shard != shard) {
      mlirOperationDestroy(op);
    }
  }
  free(named.items);
}

void braid__declarations_place(Shards *shards) {
  MlirBlock body = braid__body_of(shards->module);
  BRAID_EACH (op, shards->added) {
    if (shards->rule->appends)
      mlirBlockAppendOwnedOperation(body, *op);
    else
      mlirBlockInsertOwnedOperation(body, 0, *op);
  }
}
