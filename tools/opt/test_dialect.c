/* cmake/TestDialect.cmake lists the C++ functions to call, by their mangled names. A reference to a
 * registry is passed as the pointer that MLIR's C handle holds. */
#include "test_dialect.h"

#define REGISTER_PASSES(function) \
  extern void function(void);     \
  function();

#define REGISTER_DIALECT(function) \
  extern void function(void *);    \
  function(registry.ptr);

void register_test_dialect(MlirDialectRegistry registry) {
  (void)registry;
#include "test_dialect.inc"
}
