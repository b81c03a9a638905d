/* One run of a pipeline for a check of determinism. It is in a fork of the process, so that each
 * meets the passes' static variables as the real run will, and may crash. */
#ifndef BRAID_CHECK_TRIAL_H
#define BRAID_CHECK_TRIAL_H

#include "braid/split.h"
#include "check/stray_writes.h"
#include "explore/explorer.h"
#include "support/fork.h"

typedef struct Check {
  BraidRunner *runner;
  BraidPipeline *pipeline;
  MlirOperation op;
  const BraidDeterminismOptions *options;
  BraidSplitting splitting;
  uint64_t usual_ns; /* what the first trial took; 0 until then */
  bool lacks_forks;  /* some trial could not start, so differences mean nothing */
} Check;

/* Zero is a serial run, with no threads at all. */
typedef struct Setup {
  const Schedule *schedule;                /* to explore */
  const BraidSchedulerOptions *scheduling; /* or for workers that run freely */
  uint64_t watch_budget;                   /* if it is not 0, stray writes are watched for */
  unsigned shuffle;                        /* if it is not 0, it decides where new objects lie */
  bool uses_new_context;                   /* if the caller can make one */
  bool uses_new_instances;                 /* of the passes, for each op */
  bool fuses;       /* split passes, as a real run does; not for a detailed trial */
  bool is_detailed; /* the trial gets entries, and a census if it explores */
} Setup;

/* A hash of what a pass left of its op, and of the diagnostics until then. */
typedef struct Entry {
  Culprit culprit;
  Segment segment;
  uint64_t hash;
} Entry;

typedef struct Outcome {
  uint64_t result, diagnostics; /* hashes */
  size_t waits;
  uint64_t ns;
  Watch watch;
} Outcome;

typedef struct Trial {
  Forked forked;
  ForkEnd end; /* the rest is zero unless the fork returned */
  Outcome outcome;
  BRAID_ARRAY(Entry) entries; /* in the order of a serial run */
  Census census;
  MlirStringRef bytecode; /* of what a watched run that succeeded has left */
  Text from_fork;         /* it holds that, and the culprits' text */
} Trial;

/* Several trials may be under way. Each that is started must be finished or cancelled, and each
 * that is finished must be destroyed. */
Trial braid__trial_start(const Check *check, Setup setup);
void braid__trial_finish(Check *check, Trial *trial);
void braid__trial_destroy(Trial *trial);

/* Starts and finishes one. */
Trial braid__trial_run(Check *check, Setup setup);

/* Entries count only if both have them. */
bool braid__trials_agree(const Trial *a, const Trial *b);

/* Runs a trial, and only says whether it agrees with `reference`. */
bool braid__trial_agrees(Check *check, const Trial *reference, Setup setup);

/* Returns the first pass after which two detailed trials differ, or null. */
const Culprit *braid__first_difference(const Trial *a, const Trial *b);

/* A hash of what a run has left, which is never 0. */
uint64_t braid__hash_result(MlirOperation op, bool succeeded);

#endif
