/* A driver that uses both of braid_opt_main_with's callbacks. It reports each pass that runs, and
 * appends the passes of the variable APPEND. With SHORT set, it passes on the first callback only.
 */
#include "braid/driver.h"
#include "braid/instrument.h"

#include <stdlib.h>

static void print(MlirStringRef text, void *stream) { fwrite(text.data, 1, text.length, stream); }

static void report_pass(const BraidScope *scope, BraidScopeState *state, void *stream) {
  (void)state;
  MlirStringRef name = braid_scope_name(scope);
  fprintf(stream, "pass %.*s\n", (int)name.length, name.data);
}

static void on_runner(BraidRunner *runner, void *stream) {
  fputs("runner\n", stream);
  braid_runner_instrument(runner, &(BraidInstrument){.before_pass = report_pass, .data = stream});
}

static MlirLogicalResult on_pass_manager(MlirPassManager manager, void *stream) {
  const char *passes = getenv("APPEND");
  fputs("manager\n", stream);
  return mlirOpPassManagerAddPipeline(mlirPassManagerGetAsOpPassManager(manager),
                                      mlirStringRefCreateFromCString(passes ? passes : ""), print,
                                      stream);
}

int main(int argc, char **argv) {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  braid_register_everything(registry);
  int status = braid_opt_main_with(argc, argv, "hooked-opt", registry,
                                   &(BraidDriverOptions){on_runner, on_pass_manager, stderr});
  mlirDialectRegistryDestroy(registry);
  return status;
}
