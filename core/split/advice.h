/* What would split a pass that runs whole, or why nothing would. A trace records this, so that
 * braid-prof advises only what would work. */
#ifndef BRAID_SPLIT_ADVICE_H
#define BRAID_SPLIT_ADVICE_H

#include "bridge/digest.h"
#include "scope/scope.h"
#include "split/split.h"

/* All zero is no advice. */
typedef struct Advice {
  Text limit; /* why no declaration would help; if there is such a reason, the rest is void */

  Text declarations; /* those that are missing; none if it is enough to turn splitting on */
  uint64_t children; /* the shards that there would be */
  uint64_t largest;  /* the ops in the largest of those */

  MlirOperation module; /* null unless the pass itself is to be declared */
  Digest outline;       /* of that, before the pass */
} Advice;

/* For a pass that is about to run whole at the site. Spawns and changes nothing. */
Advice braid__advice_for(const SplitSite *site, const BraidPass *pass);
void braid__advice_destroy(Advice *advice);

/* For when the pass has run. The scope must end before the advice does. */
void braid__advice_note(const Advice *advice, BraidScope *scope);

#endif
