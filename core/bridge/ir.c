/* The part of braid/ir.h that is written in C. */
#include "bridge/context.h"
#include "bridge/traits.h"
#include "common.h"

void braid_emit(MlirLocation location, MlirDiagnosticSeverity severity, const char *format, ...) {
  Text text = {0};
  va_list arguments;
  va_start(arguments, format);
  braid__text_vprintf(&text, format, arguments);
  va_end(arguments);
  braid__emit(location, severity, braid__text_string(&text));
  free(text.data);
}

void braid_emit_op_error(MlirOperation op, const char *format, ...) {
  Text text = {0};
  va_list arguments;
  va_start(arguments, format);
  braid__text_vprintf(&text, format, arguments);
  va_end(arguments);
  braid__emit_op_error(op, braid__text_string(&text));
  free(text.data);
}

/* The first op at or after `block`, which is in `region` and may be null. */
static MlirOperation first_from(MlirRegion region, MlirBlock block) {
  for (;;) {
    for (; !mlirBlockIsNull(block); block = mlirBlockGetNextInRegion(block)) {
      MlirOperation op = mlirBlockGetFirstOperation(block);
      if (!mlirOperationIsNull(op))
        return op;
    }
    region = mlirRegionGetNextInOperation(region);
    if (mlirRegionIsNull(region))
      return (MlirOperation){NULL};
    block = mlirRegionGetFirstBlock(region);
  }
}

MlirOperation braid_op_first_child(MlirOperation parent) {
  MlirRegion region = mlirOperationGetFirstRegion(parent);
  if (mlirRegionIsNull(region))
    return (MlirOperation){NULL};
  return first_from(region, mlirRegionGetFirstBlock(region));
}

MlirOperation braid_op_next_child(MlirOperation child) {
  MlirOperation next = mlirOperationGetNextInBlock(child);
  if (!mlirOperationIsNull(next))
    return next;
  MlirBlock block = mlirOperationGetBlock(child);
  return first_from(mlirBlockGetParentRegion(block), mlirBlockGetNextInRegion(block));
}

bool braid_context_would_load(MlirContext context, MlirStringRef dialect) {
  return !braid__context_has_loaded(context, dialect) && braid__context_can_load(context, dialect);
}

bool braid_op_has_callable_body(MlirOperation op) {
  MlirRegion body = braid__callable_region(op);
  return !mlirRegionIsNull(body) && !mlirBlockIsNull(mlirRegionGetFirstBlock(body));
}

bool braid_op_is_discardable(MlirOperation op) {
  return braid__symbol_is_private(op) && braid__symbol_may_go_when_unused(op) &&
         !braid__op_has_uses(op);
}

typedef struct CallWalk {
  MlirOperation root;
  void (*visit)(MlirOperation call, MlirAttribute callee, void *data);
  void *data;
} CallWalk;

static MlirWalkResult visit_if_call(MlirOperation op, void *data) {
  const CallWalk *walk = data;
  if (op.ptr == walk->root.ptr)
    return MlirWalkResultAdvance;
  MlirAttribute callee;
  if (braid__call_callee(op, &callee))
    walk->visit(op, callee, walk->data);
  bool is_table = mlirOperationGetNumRegions(op) > 0 && braid_op_is_symbol_table(op);
  return is_table ? MlirWalkResultSkip : MlirWalkResultAdvance;
}

void braid_op_walk_calls(MlirOperation op, void (*visit)(MlirOperation, MlirAttribute, void *),
                         void *data) {
  mlirOperationWalk(op, visit_if_call, &(CallWalk){op, visit, data}, MlirWalkPreOrder);
}
