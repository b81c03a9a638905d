/* One part of the input, from text to text, in a context of its own. */
#ifndef BRAID_DRIVER_COMPILE_H
#define BRAID_DRIVER_COMPILE_H

#include "options.h"
#include "support/output.h"

typedef struct Driver {
  const Options *options;
  MlirDialectRegistry registry;
  BraidRunner *runner;
  Source *source;
  Output *output;
} Driver;

/* Compiles every part of the source, and returns whether all succeeded. */
bool braid__compile_all(Driver *driver);

#endif
