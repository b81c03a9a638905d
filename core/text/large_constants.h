/* Work on a large constant takes several times its size for a while, and an allocator keeps such
 * memory for the thread that freed it. So one thread does all of that work, and the memory is the
 * same for any number of workers. */
#ifndef BRAID_TEXT_LARGE_CONSTANTS_H
#define BRAID_TEXT_LARGE_CONSTANTS_H

#include "braid/scheduler.h"

/* As braid_phase_run, but the calling thread runs each item that is large, after all earlier ones
 * and before any later one. The loop must have costs, and edges that lead to later items. */
void braid__run_large_items_here(const BraidLoop *loop,
                                 bool (*is_large)(const void *data, size_t index));

#endif
