/* Advice: each piece is a change that the simulator has tried, with the time that it saved. */
#ifndef BRAID_PROF_ADVICE_H
#define BRAID_PROF_ADVICE_H

#include "model/summary.h"
#include "predict/predict.h"
#include "support/string_list.h"

typedef struct Tip {
  const char *kind; /* a fixed word, for scripts */
  char *text;
  uint64_t gain_ns;
  StringList flags; /* to add to the traced command; none if the change is to the code or machine */
} Tip;

typedef struct Advice {
  unsigned workers;
  uint64_t baseline_ns;     /* the predicted wall time on those workers, which the gains come off */
  uint64_t bound_ns;        /* the least that any schedule could take on them */
  StringList assumed_flags; /* what the traced command lacks to be that run */
  Curve curve;
  BRAID_ARRAY(Tip) tips; /* the largest gain first */
} Advice;

/* `path` is that of the profile's trace, "-", or null if that is a build's. */
Advice advise(const Profile *profile, const Summary *summary, unsigned workers, const char *path);
void advice_destroy(Advice *advice);

#endif
