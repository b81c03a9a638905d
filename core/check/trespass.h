/* Finding a pass that changes IR outside its own op, in a serial run. */
#ifndef BRAID_CHECK_TRESPASS_H
#define BRAID_CHECK_TRESPASS_H

#include "check/culprit.h"

typedef struct Watch {
  /* Set by the caller. */
  MlirOperation root;
  uint64_t budget; /* ops to walk for the sake of naming the culprit */

  /* The first pass that trespassed, and the first that did but is known to and so runs serially. */
  Culprit trespasser, declared;

  uint64_t expected; /* the root's digest, if no pass trespassed unseen */
  uint64_t walked;
  unsigned depth; /* of passes within passes */
} Watch;

/* The runner must run on one thread, on `watch->root`. */
void braid__watch_begin(Watch *watch, BraidRunner *runner);

/* After the run: whether a pass trespassed when the budget was already spent. */
bool braid__watch_missed(const Watch *watch);

#endif
