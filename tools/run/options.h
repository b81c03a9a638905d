/* braid-run's command line. */
#ifndef BRAID_TOOLS_RUN_OPTIONS_H
#define BRAID_TOOLS_RUN_OPTIONS_H

#include "braid/gpu_runtime.h"
#include "braid/harness.h"
#include "support/problem.h"
#include "support/string_list.h"

typedef struct Options {
  StringList inputs; /* exactly one */
  BraidHarnessOptions harness;
  BraidSchedulerOptions scheduler;
  BraidGpuVendor vendor;
  const char *chip;   /* may be null */
  const char *format; /* likewise */
  const char *entry;
  const char *executable; /* null to run the program */
  StringList libraries;
} Options;

/* Exits after --help or --version. The options point into `argv`, and must be destroyed even after
 * a problem. */
BRAID_MUST_USE Problem options_read(int argc, char **argv, Options *options);
void options_destroy(Options *options);

#endif
