/* The part of braid/ir.h that MLIR's C API can express. */
#include "bridge/context.h"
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
