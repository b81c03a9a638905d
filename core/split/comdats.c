/* The table of comdats that a split pass makes.
 *
 * Each shard has made its own, with selectors for its copies too. The whole pass would have begun
 * the table after the first global that needs it, and appended a selector for each such global. It
 * would then have put one at the start for each function, and the table too if there was none. */
#include "bridge/context.h"
#include "split/shards.h"

void braid__comdats_collect(Shards *shards, MlirOperation table) {
  mlirOperationRemoveFromParent(table);
  BRAID_PUSH(shards->comdats, table);
  BRAID_EACH_CHILD (selector, table)
    braid__symbols_add(&shards->selectors, selector);
}

void braid__comdats_place(Shards *shards) {
  if (shards->comdats.count == 0)
    return;
  MlirOperation table = braid__op_clone_empty(shards->comdats.items[0]), first_global = {NULL};
  BRAID_EACH_CHILD (child, shards->module) {
    const char *name = braid_op_symbol(child).data;
    const Member *selector =
        name ? (Member *)braid__child_map_find(&shards->selectors, name) : NULL;
    if (!selector)
      continue;
    mlirOperationRemoveFromParent(selector->op);
    if (braid__ref_is(braid__op_name(child), "llvm.func")) {
      mlirBlockInsertOwnedOperation(braid__body_of(table), 0, selector->op);
      continue;
    }
    mlirBlockAppendOwnedOperation(braid__body_of(table), selector->op);
    if (mlirOperationIsNull(first_global))
      first_global = child;
  }
  mlirBlockInsertOwnedOperationAfter(braid__body_of(shards->module), first_global, table);
  braid__child_map_drain(&shards->selectors, braid__child_entry_free, NULL);
  BRAID_EACH (old, shards->comdats)
    mlirOperationDestroy(*old);
}
