/* Work in a copy of the process, which leaves the process as it was. */
#ifndef BRAID_SUPPORT_FORK_H
#define BRAID_SUPPORT_FORK_H

#include "support/text.h"

#include <sys/types.h>

typedef struct Forked {
  pid_t child;
  int pipe, error;
} Forked;

/* Calls `work` in a forked child. The child has the calling thread alone, none of the program's
 * handlers of signals or of exit, and /dev/null in place of each open file. `own_fork` is called in
 * place of fork, unless it is null. */
Forked braid__fork_start(void (*work)(void *data, Text *result), void *data, int (*own_fork)(void));

typedef enum ForkEnd { FORK_RETURNED, FORK_CRASHED, FORK_HUNG, FORK_NOT_STARTED } ForkEnd;

/* Waits for the child, and adds to `result` what `work` added to its own. If `usual_ns` is not 0, a
 * child that sleeps for longer than such work takes, or runs for many times as long, is killed. */
ForkEnd braid__fork_finish(Forked forked, uint64_t usual_ns, Text *result);

/* Ends the child without waiting for its work. */
void braid__fork_cancel(Forked forked);

#endif
