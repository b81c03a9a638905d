/* Work in a copy of the process, which leaves the process as it was. */
#ifndef BRAID_SUPPORT_FORK_H
#define BRAID_SUPPORT_FORK_H

#include "support/text.h"

/* Calls `work` in a forked child, and adds to `result` what that adds to its own. The child has the
 * calling thread alone, none of the program's handlers of signals or of exit, and /dev/null in
 * place of each open file. Returns false if `work` did not return, or there could be no child. */
bool braid__work_in_fork(void (*work)(void *data, Text *result), void *data, Text *result);

#endif
