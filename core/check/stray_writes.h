/* Finding a pass that changes IR outside its own op, in a serial run. */
#ifndef BRAID_CHECK_STRAY_WRITES_H
#define BRAID_CHECK_STRAY_WRITES_H

#include "check/culprit.h"

typedef struct Watch {
  uint64_t budget; /* set by the caller: ops to walk for the sake of naming the culprit */

  /* The first pass that strayed, and the first that did but is known to and so runs serially. */
  Culprit undeclared, declared;
  bool has_missed; /* one strayed when the budget was already spent */

  MlirOperation root;
  uint64_t expected; /* the root's digest, if no pass strayed unseen */
  uint64_t walked;
  unsigned depth; /* of passes within passes */
} Watch;

/* These go around a run on `root` that uses one thread. */
void braid__watch_begin(Watch *watch, BraidRunner *runner, MlirOperation root);
void braid__watch_end(Watch *watch);

#endif
