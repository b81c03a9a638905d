/* What the rest of the driver needs of its files, beyond braid/files.h. */
#ifndef BRAID_DRIVER_HARNESS_FILES_H
#define BRAID_DRIVER_HARNESS_FILES_H

#include "braid/files.h"
#include "bridge/source.h"
#include "support/output.h"
#include "support/problem.h"

struct BraidOutput {
  Output *file;
  char *description; /* such as "trace file 'run.json'" */
};

BRAID_MUST_USE Problem braid__open_source(const char *path, Expectations expectations,
                                          Source **source);

/* Like braid_output_open, but the file is written in place, so it can be read while it grows and
 * after a crash. */
BraidOutput *braid__log_open(const char *path, const char *kind);

#endif
