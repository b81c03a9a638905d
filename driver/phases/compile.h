/* One part of the input, from text to text, in a context of its own. */
#ifndef BRAID_DRIVER_PHASES_COMPILE_H
#define BRAID_DRIVER_PHASES_COMPILE_H

#include "braid/driver.h"
#include "braid/files.h"
#include "flags/options.h"
#include "phases/progress.h"

typedef struct Driver {
  const Options *options;
  BraidDriverOptions hooks;
  MlirDialectRegistry registry;
  BraidRunner *runner;
  Source *source;
  Source *irdl; /* null until a context needs it; a pipe can be read only once */
  BraidOutput *output;
  Progress *progress; /* may be null */
  bool has_lost_dump;
} Driver;

/* Compiles every part of the source, and returns whether all succeeded. */
bool braid__compile_all(Driver *driver);

#endif
