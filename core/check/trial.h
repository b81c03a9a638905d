/* One run of a pipeline on a copy of an op, for a check of determinism. The copy is in a new
 * context if the caller can make one, and otherwise in a fork of the process. */
#ifndef BRAID_CHECK_TRIAL_H
#define BRAID_CHECK_TRIAL_H

#include "braid/split.h"
#include "check/stray_writes.h"

typedef struct Check {
  BraidRunner *runner;
  BraidPipeline *pipeline;
  MlirOperation op;
  const BraidDeterminismOptions *options;
  BraidSplitting splitting;

  /* Only for trials in new contexts. */
  Text bytecode; /* of the op; unlike text, it keeps the order of uses */
  Text result;   /* the same of what the serial trial left, if that succeeded */
} Check;

/* A hash of what a pass left of its op, and of the diagnostics before it. */
typedef struct Entry {
  Culprit culprit;
  uint64_t hash;
} Entry;

typedef struct Trial {
  BRAID_ARRAY(Entry) entries; /* in the order of a serial run */
  bool is_complete;           /* or else the op could not be copied, or the fork crashed */

  /* The culprits' text is in one of these. */
  MlirContext context;
  Text from_fork;
} Trial;

/* One worker means no threads at all. `watch` may be null. */
Trial braid__trial_run(Check *check, const BraidSchedulerOptions *scheduling, Watch *watch);
void braid__trial_end(Trial *trial);

#endif
