/* Instances of C passes. */
#ifndef BRAID_PASS_PASS_H
#define BRAID_PASS_PASS_H

#include "analysis/manager.h"
#include "exec/run.h"

typedef struct Planner Planner;
typedef struct OptionValue OptionValue;

struct BraidPass {
  /* Constant. */
  const BraidPassDef *def;
  const BraidPass *prototype; /* may be itself */
  Run *run;
  void *data;
  bool owns_data;
  size_t num_statistics;

  /* The prototype's alone. */
  Planner *planner; /* during construct and initialize */
  MlirPass source;  /* its stand-in, or the pass that it replaces */
  OptionValue *options;
  BRAID_ARRAY(BraidPipeline *) declared;
  BraidThreading pipelines_threading; /* the strictest of those */

  /* The current execution: set before `run`, then constant. */
  const Frame *frame;
  MlirLocation location;
  Strand origin;

  /* Written by `run` itself. */
  AnalysisSet preserved;
  bool preserves_all, only_ran_pipelines;

  /* Written by any of its tasks. */
  atomic_bool failed;
  atomic_bool skipped_a_level; /* a pipeline ran on an op below the children of the pass's op */
  atomic_int claims;           /* on the pass's own op; see exec/claim.c */
  _Atomic(uint64_t) counts[];
};

/* Constructs and initializes a prototype, with the options of `source`. It is returned even if it
 * has failed, to be destroyed. */
BraidPass *braid__pass_create(const BraidPassDef *def, MlirPass source, Run *run, Planner *planner,
                              MlirOperation root);
BraidPass *braid__pass_clone(const BraidPass *prototype);
void braid__pass_destroy(BraidPass *pass);

/* Calls `run`. The instance's fields then say how that went. */
void braid__pass_run(BraidPass *pass, const Frame *frame);

/* Aborts unless the instance is inside `run`. */
void braid__pass_require_running(const BraidPass *pass);

/* options.c. Reading fails the pass, with an error, if a value is not allowed. */
void braid__options_read(BraidPass *pass, MlirPass source);
void braid__options_destroy(BraidPass *pass);

/* registry.c. Each returns the C pass of this name, or null. */
const BraidPassDef *braid__registered_pass(MlirStringRef name);
const BraidPassDef *braid__replacement_for(MlirStringRef name);

#endif
