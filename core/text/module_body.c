#include "text/module_body.h"

#include "bridge/context.h"

bool braid__defines_values(MlirBlock block) {
  MlirOperation op = mlirBlockGetFirstOperation(block);
  while (!mlirOperationIsNull(op) && mlirOperationGetNumResults(op) == 0)
    op = mlirOperationGetNextInBlock(op);
  return !mlirOperationIsNull(op);
}

MlirBlock braid__plain_body_of(MlirOperation op) {
  bool is_module = braid__op_is_module(op) ||
                   (braid__ref_is(braid__op_name(op), "gpu.module") && braid_op_is_registered(op));
  if (!is_module || mlirOperationGetNumRegions(op) != 1)
    return (MlirBlock){NULL};
  MlirBlock body = braid__body_of(op);
  bool is_plain = !mlirBlockIsNull(body) && mlirBlockGetNumArguments(body) == 0 &&
                  mlirBlockIsNull(mlirBlockGetNextInRegion(body)) &&
                  mlirOperationIsNull(mlirBlockGetTerminator(body)) && !braid__defines_values(body);
  return is_plain ? body : (MlirBlock){NULL};
}

void braid__move_ops_before(MlirBlock from, MlirOperation place) {
  for (MlirOperation op; !mlirOperationIsNull(op = mlirBlockGetFirstOperation(from));)
    mlirOperationMoveBefore(op, place);
}
