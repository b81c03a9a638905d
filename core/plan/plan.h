/* Plans: pipelines made ready for one run.
 *
 * A plan is a list of steps for one kind of op. A step is a pass, or a stage: plans, its branches,
 * for the op's children. Once made, a plan changes only in its pool of instances. */
#ifndef BRAID_PLAN_PLAN_H
#define BRAID_PLAN_PLAN_H

#include "exec/run.h"

#include <stdatomic.h>

typedef struct Plan Plan;

typedef struct Step {
  MlirPass pass;     /* the pipeline's own; for a stage, MLIR's adaptor */
  BraidPass *c_pass; /* the prototype, if the pass is written in C */
  MlirStringRef name, title;
  BRAID_ARRAY(Plan *) branches; /* a stage's; a child runs the first that accepts it */
  BraidThreading threading;     /* of the pass itself */
  bool is_split;                /* a stage that Braid made of passes on the module itself */
} Step;

/* For each step of a plan, a pass that nobody else is running. */
typedef struct Instances {
  struct Instances *next;
  union Instance {
    MlirPass pass;
    BraidPass *c_pass;
  } of[];
} Instances;

typedef struct InstanceSlot {
  _Alignas(BRAID_CACHE_LINE) _Atomic(Instances *) instances;
} InstanceSlot;

struct Plan {
  MlirIdentifier anchor; /* null for "any" */
  BRAID_ARRAY(Step) steps;
  BraidThreading threading; /* the strictest under it, declared pipelines included */
  uint64_t num_passes;      /* at all depths */

  /* instances.c */
  bool runs_prototypes; /* it runs on one op at a time, and so needs no clones */
  InstanceSlot *slots;
  unsigned num_slots;
  pthread_mutex_t lock; /* guards `spares` and cloning */
  Instances *spares;
};

static inline bool braid__step_is_stage(const Step *step) { return step->branches.count > 0; }

/* Whether the plan must run on `op` with nothing else beside it in the module, or in the run. */
static inline bool braid__plan_is_serial_on(const Plan *plan, MlirOperation op) {
  return plan->threading > BRAID_THREADING_WRITES_PARENT ||
         (plan->threading == BRAID_THREADING_WRITES_PARENT && !braid__op_is_module(op));
}

/* planner.c. Each reports its errors and returns null, having destroyed whatever it made. */

/* Plans the pipeline that a run begins with, and those that its passes declare, loading the
 * dialects that they need. The run owns the plan. */
Plan *braid__plan_root(Run *run, BraidPipeline *pipeline, MlirOperation root);

/* Returns the plan of a dynamic pipeline, making it if it was not declared. Any task may call this.
 * Errors are at `target`. The run owns the plan. */
Plan *braid__plan_dynamic(Run *run, BraidPipeline *pipeline, MlirOperation target);

/* Plans a manager that an MLIR pass wants to run, or a stand-in that MLIR has reached, for one
 * use. The caller owns the plan. */
Plan *braid__plan_native(Run *run, MlirOpPassManager manager, MlirOperation target);
Plan *braid__plan_hosted(Run *run, MlirPass stand_in, MlirOperation target);

void braid__plan_destroy(Plan *plan);

/* fuse.c */

/* Whether the plan is one to run on ops of this name. */
bool braid__plan_accepts(const Plan *plan, MlirIdentifier name);

/* Fuses neighbouring stages at every depth. The dialects must be loaded. */
void braid__plan_fuse(Plan *plan);

/* instances.c */

void braid__instances_init(Plan *plan, unsigned workers);
void braid__instances_destroy(Plan *plan);

/* Any number of tasks may call these at once. */
Instances *braid__instances_check_out(Plan *plan);
void braid__instances_check_in(Plan *plan, Instances *instances);

#endif
