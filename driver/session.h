/* What a program sets up around its work: the trace, the scheduler and the runner. */
#ifndef BRAID_DRIVER_SESSION_H
#define BRAID_DRIVER_SESSION_H

#include "history.h"
#include "options.h"
#include "support/cleanup.h"
#include "support/output.h"

typedef struct Session {
  /* From braid__session_start. */
  char **argv;
  uint64_t started_ns; /* on the wall clock, when the process began */

  /* From braid__session_open. */
  const Options *options;
  History *history;
  Output *trace_file;
  BraidTrace *trace; /* may be null */
  Cleanup trace_salvage;
  BraidScheduler *scheduler;
  BraidRunner *runner;
} Session;

/* Call this first in `main`: it names the program, and handles signals. */
void braid__session_start(Session *session, char **argv, const char *name);

/* Returns false, having complained. Otherwise the session must stay where it is until closed. */
bool braid__session_open(Session *session, const Options *options);

/* Records, as the phase "start-up", all that the process has done so far. */
void braid__session_end_start_up(const Session *session);

/* Returns whether the work `succeeded` and the trace was written. */
bool braid__session_close(Session *session, bool succeeded);

/* These complain, naming `what` kind of file, and return null or false. */
Source *braid__open_source(const char *path, Expectations expectations);
Output *braid__open_file(const char *path, const char *what);
bool braid__commit_file(Output *output, const char *path, const char *what);

#endif
