/* cmake/TestDialect.cmake lists the C++ functions to call, by their mangled names. A reference to a
 * registry is passed as the pointer that MLIR's C handle holds. */
#include "test_dialect.h"

#include "braid/pass.h"

#define REGISTER_PASSES(function) \
  extern void function(void);     \
  function();

#define REGISTER_DIALECT(function) \
  extern void function(void *);    \
  function(registry.ptr);

/* Test passes print straight to a stream, or change whatever they like. A string that names no
 * pass is ignored. */
__attribute__((unused)) static void run_serially(const char *name) {
  if (braid_pass_is_registered(name))
    braid_pass_set_threading(name, BRAID_THREADING_SERIAL);
}
#define RUN_SERIALLY(name) run_serially(name);

void register_test_dialect(MlirDialectRegistry registry) {
  (void)registry;
#include "test_dialect.inc"
}
