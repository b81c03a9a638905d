/* What a program sets up around its work: the trace, the scheduler and the runner. */
#ifndef BRAID_DRIVER_HARNESS_H
#define BRAID_DRIVER_HARNESS_H

#include "history.h"
#include "options.h"
#include "support/cleanup.h"
#include "support/output.h"

typedef struct Harness {
  /* From braid__harness_start. */
  char **argv;
  uint64_t started_ns; /* on the wall clock, when the process began */

  /* From braid__harness_open. */
  const Options *options;
  History *history;
  Output *trace_file;
  BraidTrace *trace; /* may be null */
  Cleanup trace_salvage;
  BraidScheduler *scheduler;
  BraidRunner *runner;
} Harness;

/* Call this first in `main`: it names the program, and handles signals. */
void braid__harness_start(Harness *harness, char **argv, const char *name);

/* Returns false, having complained. Otherwise the harness must stay where it is until closed. */
bool braid__harness_open(Harness *harness, const Options *options);

/* Records, as the phase "start-up", all that the process has done so far. */
void braid__harness_end_start_up(const Harness *harness);

/* Returns whether the work `succeeded` and the trace was written. */
bool braid__harness_close(Harness *harness, bool succeeded);

/* These complain, naming `what` kind of file, and return null or false. */
Source *braid__open_source(const char *path, Expectations expectations);
Output *braid__open_file(const char *path, const char *what);
bool braid__commit_file(Output *output, const char *path, const char *what);

#endif
