/* The scheduler as a context's thread pool. bridge/context.h declares what MLIR calls. */
#ifndef BRAID_EXEC_POOL_H
#define BRAID_EXEC_POOL_H

#include "braid/runner.h"
#include "bridge/context.h"

Pool *braid__pool_create(BraidRunner *runner);

/* Waits for any task that nobody waited for. */
void braid__pool_destroy(Pool *pool);

MlirLlvmThreadPool braid__pool_interface(const Pool *pool);

#endif
