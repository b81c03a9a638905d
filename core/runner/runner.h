/* What every layer reads of a runner. exec/runner.c creates and destroys it. */
#ifndef BRAID_RUNNER_RUNNER_H
#define BRAID_RUNNER_RUNNER_H

#include "braid/instrument.h"
#include "braid/split.h"
#include "support/memory.h"

#include <stdatomic.h>

typedef struct RunnerData {
  const void *key;
  void *value;
  void (*destroy)(void *value);
} RunnerData;

struct BraidRunner {
  /* Constant while anything runs. */
  BraidScheduler *scheduler;
  BraidRunnerOptions options;
  BraidSplitting splitting;
  struct Pool *pool;
  struct Sink *sink;
  BraidInstrument instruments[BRAID_MAX_INSTRUMENTS];
  unsigned num_instruments;
  unsigned num_bystanders;            /* those that can do without a scope around each whole step */
  bool needs_serial, reads_failed_ir; /* true if any instrument says so */
  bool skips_verifier, verifies_everything;
  bool skips_turns;
  BRAID_ARRAY(RunnerData) data;
  struct Exploration *exploration; /* this and the next are for exec/exploration.h */
  unsigned explored_run;
  bool discards_instances; /* each op meets new clones, which shows passes that keep state */

  atomic_uint num_runs; /* the outermost ones that have begun */
  atomic_bool is_cancelled;
  atomic_bool has_emitted_object;
};

static inline bool braid__is_cancelled(const BraidRunner *runner) {
  return atomic_load_explicit(&runner->is_cancelled, memory_order_relaxed);
}

/* Whether some instrument needs a scope around each whole step. */
static inline bool braid__is_watched(const BraidRunner *runner) {
  return runner->num_instruments > runner->num_bystanders;
}

/* 0 if it is not known. */
static inline uint64_t braid__known_cost(const BraidRunner *runner, MlirOperation op) {
  const BraidRunnerOptions *options = &runner->options;
  return options->known_cost ? options->known_cost(op, options->known_cost_data) : 0;
}

#endif
