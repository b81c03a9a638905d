/* Flang's other passes either run on the module, or change only their own op and print nothing. */
#include "passes.h"

#include <braid/pass.h>

#include <stdlib.h>

static const char *const parent_writers[] = {
    /* Declares the runtime's functions that it calls to copy an array of a derived type. */
    "array-value-copy",
    /* These give the module a data layout if it has none. */
    "loop-versioning",
    "stack-arrays",
};

void declare_flang_passes(void) {
  for (size_t i = 0; i < sizeof parent_writers / sizeof *parent_writers; i++)
    if (mlirLogicalResultIsFailure(
            braid_pass_set_threading(parent_writers[i], BRAID_THREADING_WRITES_PARENT)))
      abort(); /* Flang has renamed it */
}
