/* Compiles its argument in three parts, of which all but the first crash. */
#include "braid/driver.h"
#include "braid/harness.h"
#include "braid/ir.h"
#include "braid/object.h"

#include <signal.h>
#include <stdio.h>

static MlirLogicalResult crash(LLVMModuleRef part, bool is_first, void *data) {
  (void)part, (void)data;
  if (!is_first)
    raise(SIGSEGV);
  return mlirLogicalResultSuccess();
}

static void print(MlirStringRef bytes, void *stream) {
  fwrite(bytes.data, 1, bytes.length, stream);
}

int main(int argc, char **argv) {
  BraidHarness *harness = braid_harness_create("crash-in-part", argv);
  if (argc != 2 || !braid_harness_open(harness, NULL, &(BraidSchedulerOptions){.workers = 3}, NULL))
    return 2;
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  braid_register_everything(registry);
  MlirContext context = mlirContextCreateWithRegistry(registry, false);
  mlirDialectRegistryDestroy(registry);
  braid_runner_attach(braid_harness_runner(harness), context);
  MlirOperation module = braid_module_parse(context, mlirStringRefCreateFromCString(argv[1]),
                                            mlirStringRefCreateFromCString("in.mlir"));
  MlirLogicalResult result =
      braid_runner_emit_object(braid_harness_runner(harness), module,
                               &(BraidObjectOptions){.parts = 3, .edit = crash}, print, stdout);
  mlirOperationDestroy(module);
  mlirContextDestroy(context);
  return braid_harness_close(harness, mlirLogicalResultIsSuccess(result)) ? 0 : 1;
}
