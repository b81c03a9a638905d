/* What each op cost in an earlier run, for --order-from. */
#ifndef BRAID_DRIVER_HARNESS_HISTORY_H
#define BRAID_DRIVER_HARNESS_HISTORY_H

#include "support/problem.h"

#include <mlir-c/IR.h>

typedef struct History History;

/* Sets `*history`, which must be destroyed even if the file is not a trace that Braid can read. */
BRAID_MUST_USE Problem braid__history_read(const char *path, History **history);
void braid__history_destroy(History *history);

/* A runner's `known_cost`. An op is known by its name and its symbol; if the trace has several
 * pipelines or jobs for those, the cost is their mean. */
uint64_t braid__history_cost(MlirOperation op, void *history);

#endif
