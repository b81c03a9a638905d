/* The size of the tasks that neighbouring items are gathered into, where it depends on the number
 * of workers. A run and the simulator must agree on it. A task takes items until it has that size.
 */
#ifndef BRAID_RUNTIME_CUT_H
#define BRAID_RUNTIME_CUT_H

#include "support/memory.h"

#include <stdint.h>

typedef struct Cut {
  uint64_t per_worker;  /* tasks, to balance the load; not 0 */
  uint64_t least, most; /* of a task's size; the first prevails */
} Cut;

static inline uint64_t braid__cut_size(Cut cut, uint64_t total, unsigned workers) {
  return BRAID_MAX(BRAID_MIN(total / cut.per_worker / workers, cut.most), cut.least);
}

#endif
