/* Which flag would spread a whole module pass over the module's children. A trace records this, so
 * that braid-prof advises only what would work. */
#ifndef BRAID_SPLIT_ADVICE_H
#define BRAID_SPLIT_ADVICE_H

#include "scope/scope.h"
#include "split/split.h"

typedef struct Advice {
  const char *flag;  /* "auto-split" or "split-passes"; null if neither would help */
  uint64_t children; /* the pieces that it would make: shards, or children of the module */
  uint64_t largest;  /* the ops in the largest of those */
} Advice;

/* For a pass that is about to run whole at the site. Spawns and changes nothing. */
Advice braid__advice_for(const SplitSite *site, const BraidPass *pass);

void braid__advice_note(const Advice *advice, BraidScope *scope);

#endif
