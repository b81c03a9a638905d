/* braid-run's command line. */
#ifndef BRAID_RUN_REQUEST_H
#define BRAID_RUN_REQUEST_H

#include "braid/gpu_runtime.h"
#include "options.h"

typedef struct Request {
  Options shared; /* the input, and the flags that mean what they do in braid-opt */
  BraidGpuVendor vendor;
  const char *chip;   /* may be null */
  const char *format; /* likewise */
  const char *entry;
  const char *executable; /* null to run the program */
  Names libraries;
} Request;

/* Exits after --help or a mistake. The result points into `argv`. */
Request request_read(int argc, char **argv);

#endif
