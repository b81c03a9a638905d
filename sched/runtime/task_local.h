#ifndef BRAID_RUNTIME_TASK_LOCAL_H
#define BRAID_RUNTIME_TASK_LOCAL_H

#include "support/memory.h"

/* One pointer for the layer above. It is null when a task starts and restored when the task ends,
 * so a task that a join helps with never sees the joiner's. */
extern BRAID_THREAD_LOCAL void *braid__task_local;

#endif
