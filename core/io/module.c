/* Reading a module from memory, for programs that have no driver. */
#include "common.h"
#include "io/bridge/source.h"

MlirOperation braid_module_parse(MlirContext context, MlirStringRef source, MlirStringRef name) {
  char *terminated = braid__copy_string(source.data, source.length);
  MlirOperation module =
      braid__parse_module(context, name, mlirStringRefCreate(terminated, source.length));
  free(terminated);
  return module;
}
