/* Parsing a module in parallel, where that gives just what the serial parser does. */
#ifndef BRAID_PARSE_PARALLEL_H
#define BRAID_PARSE_PARALLEL_H

#include "braid/io.h"

typedef struct Parsed {
  MlirOperation module; /* not verified */

  /* The attempt failed after it had begun. The context may then hold dialects and struct bodies
   * that would change what a serial parse reports. */
  bool changed_context;
} Parsed;

/* Returns why the text must be parsed serially, or null if this did the job. Puts anything but a
 * single module into one, and emits no diagnostic. Call it inside a phase, with a context that is
 * attached to the runner. */
const char *braid__parse_in_parallel(MlirContext context, MlirStringRef text,
                                     const BraidParseOptions *options, Parsed *parsed);

#endif
