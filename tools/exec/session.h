/* braid-exec's side of a session: see attach/session.h. */
#ifndef BRAID_EXEC_SESSION_H
#define BRAID_EXEC_SESSION_H

#include "attach/environment.h"
#include "support/output.h"
#include "support/process.h"

typedef struct Session {
  const AttachOptions *options;
  Scratch folder;
  Output *trace; /* may be null */
} Session;

/* Makes the folder, and sets the environment in which commands are to run. */
BRAID_MUST_USE Problem session_open(Session *session, const AttachOptions *options);

/* Says where Braid could not attach, writes the trace, and removes the folder. */
BRAID_MUST_USE Problem session_close(Session *session);

#endif
