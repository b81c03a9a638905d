/* Who may run a dynamic pipeline on which op. */
#ifndef BRAID_EXEC_CLAIM_H
#define BRAID_EXEC_CLAIM_H

#include "exec/run.h"

/* MLIR's words for an op that no pass can run on. */
#define BRAID_MLIR_UNREGISTERED "trying to schedule a pass on an unregistered operation"
#define BRAID_MLIR_NOT_ISOLATED \
  "trying to schedule a pass on an operation not marked as 'IsolatedFromAbove'"

/* Gives `target` to one pipeline of the call and returns its manager, or reports why not and
 * returns null. Any number of the pass's tasks and threads may call this at once. */
BraidAnalyses *braid__claim(PassCall *call, MlirOperation target);
void braid__claim_release(PassCall *call, BraidAnalyses *target);

#endif
