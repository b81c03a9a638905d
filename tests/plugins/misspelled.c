/* Declares things of a pass and a dialect that do not exist, and ignores the result. */
#include <braid/io.h>
#include <braid/pass.h>

BRAID_PLUGIN() {
  braid_pass_set_threading("canonicalise", BRAID_THREADING_SERIAL);
  braid_dialect_declare_safe("arth", BRAID_DIALECT_PARSES_SAFELY, NULL);
  return mlirLogicalResultSuccess();
}
