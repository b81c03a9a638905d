/* Writing what is waiting when the process must end. Both calls are safe in a signal handler. */
#ifndef BRAID_STRAND_RESCUE_H
#define BRAID_STRAND_RESCUE_H

#include "strand/outlet.h"

/* Stops all other threads' output, and waits a moment for a write that is under way. */
void braid__rescue_begin(Outlet *outlet);

/* Writes every waiting text, in the order of a serial run. If the calling task is to blame, its own
 * come last; if they had gone out already, the last of them are repeated. */
void braid__rescue_finish(Outlet *outlet, bool blames_caller);

#endif
