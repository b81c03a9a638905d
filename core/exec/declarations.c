/* The symbols that a split pass adds to its module.
 *
 * A whole pass adds each when a child first needs it. So does each shard, for its own children.
 * Going through the shards in order and keeping the first of each name gives the same sequence. */
#include "exec/shards.h"

/* For a symbol that the pass added. */
#define NO_HOME SIZE_MAX

typedef struct Home {
  ChildEntry entry; /* the key is the name's text, which the context has interned */
  size_t shard;
} Home;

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

static Home *home_of(Shards *shards, MlirOperation op) {
  return (Home *)braid__child_map_find(&shards->homes, braid_op_symbol(op).data);
}

static void settle(Shards *shards, MlirStringRef symbol, size_t shard) {
  Home *home = BRAID_NEW(Home);
  *home = (Home){{symbol.data}, shard};
  if (braid__child_map_insert(&shards->homes, &home->entry) != &home->entry)
    free(home);
}

bool braid__declarations_note(Shards *shards, MlirOperation child, size_t shard, Text *why_not) {
  const BraidSplitRule *rule = shards->rule;
  MlirStringRef symbol = braid_op_symbol(child);
  if (is_named_by(rule, symbol))
    settle(shards, symbol, shard);
  if (!matches(symbol, rule->declares))
    return true;
  BRAID_PUSH(shards->declarations, child);
  if (rule->declared_as && braid__ref_is(braid__op_name(child), rule->declared_as) &&
      !braid_op_has_callable_body(child))
    return true;
  braid__text_printf(why_not, "the module has an @%.*s of its own", BRAID_REF_ARGS(symbol));
  return false;
}

void braid__declarations_lend(Shards *shards, size_t shard) {
  MlirBlock body = braid__body_of(shards->list.items[shard].shell);
  BRAID_EACH (declaration, shards->declarations)
    if (home_of(shards, *declaration)->shard != shard)
      mlirBlockAppendOwnedOperation(body, mlirOperationClone(*declaration));
}

void braid__declarations_collect(Shards *shards, size_t shard) {
  BRAID_ARRAY(MlirOperation) named = {0};
  BRAID_EACH_CHILD (child, shards->list.items[shard].shell)
    if (is_named_by(shards->rule, braid_op_symbol(child)))
      BRAID_PUSH(named, child);
  /* In the order in which they were made. */
  for (size_t i = 0; i < named.count; i++) {
    MlirOperation op = named.items[shards->rule->appends ? i : named.count - 1 - i];
    const Home *home = home_of(shards, op);
    if (!home) {
      settle(shards, braid_op_symbol(op), NO_HOME);
      mlirOperationRemoveFromParent(op);
      BRAID_PUSH(shards->added, op);
    } else if (home->shard != shard) {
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
  shards->added.count = 0;
}
