#include "braid/driver.h"
#include "braid/gpu.h"
#include "test_dialect.h"

int main(int argc, char **argv) {
  braid_handle_fatal_errors();
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  braid_register_everything(registry);
  register_test_dialect(registry);
  int status = braid_opt_main(argc, argv, "braid-opt", registry);
  mlirDialectRegistryDestroy(registry);
  return status;
}
