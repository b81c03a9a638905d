/* Reading a module from memory, for programs that have no driver. */
#include "io/bridge/source.h"
#include "io/input.h"

MlirOperation braid_module_parse(MlirContext context, MlirStringRef source, MlirStringRef name) {
  source = braid__without_byte_order_mark(source);
  if (!braid__check_input(context, name, 0, source))
    return (MlirOperation){NULL};
  char *terminated = braid__aligned_copy(source);
  MlirOperation module = braid__check_parsed(
      braid__parse_module(context, name, mlirStringRefCreate(terminated, source.length)), source);
  free(terminated);
  if (mlirOperationIsNull(module) || mlirOperationVerify(module))
    return module;
  mlirOperationDestroy(module);
  return (MlirOperation){NULL};
}
