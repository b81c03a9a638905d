/* Running passes on shards, and keeping their work only if it is the whole passes'. */
#ifndef BRAID_EXEC_SPECULATION_H
#define BRAID_EXEC_SPECULATION_H

#include "exec/shards.h"
#include "exec/split.h"

static inline bool braid__is_setback(Setback setback) {
  return setback.step > 0 || setback.why_whole;
}

/* Cuts the frame's module, runs `length` passes as braid__split_run describes, and puts it together
 * again. Returns the setback, if any, with a step that counts from the first of those passes. */
Setback braid__speculate(const Frame *frame, Plan *plan, BraidPass *const *passes, size_t length,
                         Shards *shards);

#endif
