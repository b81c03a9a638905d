#ifndef BRAID_PLAN_PIPELINE_H
#define BRAID_PLAN_PIPELINE_H

#include "plan/plan.h"

struct BraidPipeline {
  MlirOpPassManager manager;
  bool owns_manager;
  BraidPipeline *outermost; /* itself, unless it came from braid_pipeline_nest */
  BRAID_ARRAY(BraidPipeline *) nested;

  /* The run that has adopted the pipeline, and its plan there, which the owner's lock guards. */
  _Atomic(Plans *) owner;
  Plan *plan;
  atomic_bool is_ready; /* the plan is finished, and may be used without the lock */

  /* If it was not declared. */
  atomic_bool is_recording;              /* `initialization` is not ready yet */
  struct Initialization *initialization; /* what planning it said and made; may be null */
};

/* Destroys the pipeline's plan, if it has one, and frees it for any run. */
void braid__pipeline_unplan(BraidPipeline *pipeline);

#endif
