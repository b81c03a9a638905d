#include "instrument/snapshot.h"

#include "bridge/context.h"
#include "bridge/passes.h"
#include "bridge/silent_verify.h"

#include <stdatomic.h>

/* Names a child in a way that holds in a copy of its parent. */
typedef struct Link {
  MlirIdentifier name;
  MlirStringRef symbol;
  size_t ordinal; /* without a symbol: among the children with this name */
} Link;

struct Snapshot {
  atomic_size_t references;
  Snapshot *outer;
  MlirOperation original; /* only to compare with, as it may be gone */
  MlirOperation copy;     /* null if the op cannot be copied, or run on, in isolation */
  BRAID_ARRAY(Link) path; /* from the outer snapshot's op down to this one's */
  Text pass;
};

/* It reads only the names of the siblings, whose symbols other workers may be changing. */
static Link link_to(MlirOperation op) {
  Link link = {mlirOperationGetName(op), braid_op_symbol(op), 0};
  if (!link.symbol.data)
    for (MlirOperation sibling = braid_op_first_child(mlirOperationGetParentOperation(op));
         sibling.ptr != op.ptr; sibling = braid_op_next_child(sibling))
      link.ordinal += mlirOperationGetName(sibling).ptr == link.name.ptr;
  return link;
}

static MlirOperation follow(MlirOperation parent, const Link *link) {
  size_t ordinal = 0;
  BRAID_EACH_CHILD (op, parent)
    if (mlirOperationGetName(op).ptr == link->name.ptr &&
        (link->symbol.data ? braid_op_symbol(op).data == link->symbol.data
                           : ordinal++ == link->ordinal))
      return op;
  return (MlirOperation){NULL};
}

Snapshot *braid__snapshot_take(Snapshot *outer, MlirOperation op, MlirPass pass) {
  Snapshot *snapshot = BRAID_NEW(Snapshot);
  atomic_init(&snapshot->references, 1);
  snapshot->outer = braid__snapshot_retain(outer);
  snapshot->original = op;
  if (pass.ptr)
    braid__mlir_pass_print(pass, braid__collect, &snapshot->pass);

  /* A copy of an op with operands would add itself to use lists that siblings share. */
  bool is_separable = mlirOperationGetNumOperands(op) == 0 && mlirOperationGetNumResults(op) == 0;
  OpPath path = {0};
  if (outer)
    is_separable &= braid__op_path(outer->original, op, &path);
  while (is_separable && path.count > 0) {
    MlirOperation step = path.items[--path.count];
    is_separable = braid_op_is_isolated(step);
    BRAID_PUSH(snapshot->path, link_to(step));
  }
  free(path.items);
  if (is_separable)
    snapshot->copy = mlirOperationClone(op);
  return snapshot;
}

Snapshot *braid__snapshot_retain(Snapshot *snapshot) {
  if (snapshot)
    atomic_fetch_add_explicit(&snapshot->references, 1, memory_order_relaxed);
  return snapshot;
}

void braid__snapshot_release(Snapshot *snapshot) {
  while (snapshot && atomic_fetch_sub(&snapshot->references, 1) == 1) {
    Snapshot *outer = snapshot->outer;
    if (!mlirOperationIsNull(snapshot->copy))
      mlirOperationDestroy(snapshot->copy);
    free(snapshot->path.items);
    free(snapshot->pass.data);
    free(snapshot);
    snapshot = outer;
  }
}

/* Returns the snapshot's op within a new `*root`, or null. Opens a bracket in `pipeline` for each
 * op from the root down to that one. */
static MlirOperation assemble(const Snapshot *snapshot, MlirOperation *root, Text *pipeline) {
  if (mlirOperationIsNull(snapshot->copy))
    return snapshot->copy;
  if (!snapshot->outer) {
    braid__text_printf(pipeline, "%.*s(", BRAID_REF_ARGS(braid__op_name(snapshot->copy)));
    return *root = mlirOperationClone(snapshot->copy);
  }
  MlirOperation stale = assemble(snapshot->outer, root, pipeline);
  BRAID_EACH (link, snapshot->path) {
    stale = mlirOperationIsNull(stale) ? stale : follow(stale, link);
    braid__text_printf(pipeline, "%.*s(", BRAID_REF_ARGS(mlirIdentifierStr(link->name)));
  }
  if (mlirOperationIsNull(stale))
    return stale;
  MlirOperation fresh = mlirOperationClone(snapshot->copy);
  if (stale.ptr == root->ptr)
    *root = fresh;
  else
    mlirBlockInsertOwnedOperationAfter(mlirOperationGetBlock(stale), stale, fresh);
  mlirOperationDestroy(stale);
  return fresh;
}

MlirOperation braid__snapshot_restore(const Snapshot *snapshot, Text *pipeline) {
  for (; snapshot; snapshot = snapshot->outer) {
    MlirOperation root = {NULL}, op = root;
    pipeline->length = 0;
    if (snapshot->pass.length > 0)
      op = assemble(snapshot, &root, pipeline);
    if (!mlirOperationIsNull(op) && braid__verify_silently(root)) {
      braid__text_add(pipeline, snapshot->pass.data, snapshot->pass.length);
      for (; !mlirOperationIsNull(op); op = mlirOperationGetParentOperation(op))
        braid__text_puts(pipeline, ")");
      return root;
    }
    if (!mlirOperationIsNull(root))
      mlirOperationDestroy(root);
  }
  return (MlirOperation){NULL};
}
