/* Advice: each piece is a change that the simulator has tried, with the time that it saved. */
#ifndef BRAID_PROF_ADVICE_H
#define BRAID_PROF_ADVICE_H

#include "predict.h"
#include "summary.h"

typedef struct Tip {
  const char *kind; /* a fixed word, for scripts */
  char *text;
  uint64_t gain_ns;
} Tip;

typedef struct Advice {
  unsigned workers;
  uint64_t baseline_ns; /* the predicted wall time on those workers, which the gains come off */
  Curve curve;
  BRAID_ARRAY(Tip) tips; /* the largest gain first */
} Advice;

Advice advise(const Profile *profile, const Summary *summary, unsigned workers);
void advice_destroy(Advice *advice);

#endif
