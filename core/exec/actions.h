/* Braid's handler of a context's actions, through which it traces the passes of MLIR's own managers
 * and follows the greedy driver in shards. A context has one handler, so the runs on it share this
 * one, and a host's own is left in place. Any thread may call these. */
#ifndef BRAID_EXEC_ACTIONS_H
#define BRAID_EXEC_ACTIONS_H

#include "braid/ir.h"

/* Whether the context has a handler that is not Braid's, which may log, count or skip passes. */
bool braid__has_host_actions(MlirContext context);

/* Braid's handler is in place from the first of these to the last. The host must have none. */
void braid__action_hooks_retain(MlirContext context);
void braid__action_hooks_release(MlirContext context);

#endif
