/* A compiler that has its own context and pass manager, and runs them on Braid's workers. */
#include <braid/runner.h>

#include <mlir-c/RegisterEverything.h>
#include <mlir-c/Transforms.h>

static const char source[] =
    "module {"
    "  func.func @f(%x: i32) -> i32 { %y = arith.subi %x, %x : i32  return %y : i32 }"
    "  func.func @g(%x: i32) -> i32 { %y = arith.andi %x, %x : i32  return %y : i32 }"
    "}";

int main(void) {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  mlirRegisterAllDialects(registry);
  MlirContext context = mlirContextCreateWithRegistry(registry, false);
  MlirModule module = mlirModuleCreateParse(context, mlirStringRefCreateFromCString(source));
  MlirPassManager manager = mlirPassManagerCreate(context);
  mlirOpPassManagerAddOwnedPass(
      mlirPassManagerGetNestedUnder(manager, mlirStringRefCreateFromCString("func.func")),
      mlirCreateTransformsCanonicalizer());

  BraidScheduler *scheduler = braid_scheduler_create(NULL);
  BraidRunner *runner = braid_runner_create(scheduler, NULL);
  braid_runner_attach(runner, context);
  MlirLogicalResult result =
      braid_runner_run_manager(runner, manager, mlirModuleGetOperation(module));
  mlirOperationDump(mlirModuleGetOperation(module));

  mlirPassManagerDestroy(manager);
  mlirModuleDestroy(module);
  mlirContextDestroy(context);
  mlirDialectRegistryDestroy(registry);
  braid_runner_destroy(runner);
  braid_scheduler_destroy(scheduler);
  return mlirLogicalResultIsFailure(result);
}
