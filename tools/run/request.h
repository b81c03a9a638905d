/* braid-run's command line. */
#ifndef BRAID_RUN_REQUEST_H
#define BRAID_RUN_REQUEST_H

#include "braid/gpu_runtime.h"
#include "braid/harness.h"
#include "support/problem.h"
#include "support/string_list.h"

typedef struct Request {
  StringList inputs; /* exactly one */
  BraidHarnessOptions harness;
  BraidSchedulerOptions scheduler;
  BraidGpuVendor vendor;
  const char *chip;   /* may be null */
  const char *format; /* likewise */
  const char *entry;
  const char *executable; /* null to run the program */
  StringList libraries;
} Request;

/* Exits after --help or --version. The request points into `argv`, and must be destroyed even after
 * a problem. */
BRAID_MUST_USE Problem request_read(int argc, char **argv, Request *request);
void request_destroy(Request *request);

#endif
