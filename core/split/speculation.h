/* Running passes on shards, and keeping their work only if it is the whole passes'. */
#ifndef BRAID_SPLIT_SPECULATION_H
#define BRAID_SPLIT_SPECULATION_H

#include "split/shards.h"

static inline bool braid__is_rollback(Rollback rollback) {
  return rollback.step > 0 || rollback.why_whole;
}

/* Cuts the site's module, runs `length` passes as braid__split_run describes, and puts it together
 * again. Returns the rollback, if any, with a step that counts from the first of those passes. */
Rollback braid__speculate(const SplitSite *site, BraidPass *const *passes, size_t length,
                          Shards *shards);

#endif
