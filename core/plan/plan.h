/* Plans: pipelines made ready for one run.
 *
 * A plan is a list of steps for one kind of op. A step is a pass, or a stage: plans, its branches,
 * for the op's children. Once made, a plan changes only in its pool of instances. */
#ifndef BRAID_PLAN_PLAN_H
#define BRAID_PLAN_PLAN_H

#include "pass/pass.h"

#include <pthread.h>

typedef struct Plan Plan;

typedef struct Step {
  BraidPass *prototype;         /* for a stage, that of MLIR's adaptor */
  BRAID_ARRAY(Plan *) branches; /* a stage's; a child runs the first that accepts it */
  bool is_split;                /* a stage that Braid made of passes on the module itself */
  MlirPass unused_copy;         /* in a borrowed plan: what clones are made from */
} Step;

/* For each step of a plan, an instance that nobody else is running. */
typedef struct Instances {
  struct Instances *next;
  BraidPass *of[];
} Instances;

typedef struct InstanceSlot {
  _Alignas(BRAID_CACHE_LINE) _Atomic(Instances *) instances;
} InstanceSlot;

/* Whether a plan runs the pipeline's own pass objects, as MLIR does with an outermost manager. */
typedef enum Originals {
  ORIGINALS_NEVER,     /* it runs only clones */
  ORIGINALS_ONLY,      /* it runs on one op at a time */
  ORIGINALS_WHEN_FREE, /* it runs clones on any further ops */
} Originals;

struct Plan {
  MlirIdentifier anchor; /* null for "any" */
  BRAID_ARRAY(Step) steps;
  BraidThreading threading;     /* the strictest under it, declared pipelines included */
  uint64_t num_passes;          /* at all depths */
  struct ManagerPlan *borrowed; /* if it is that of a borrowed manager */

  /* instances.c */
  Originals originals;
  bool is_instrumented; /* each instance needs a pass object of its own, to show to the hooks */
  Instances *of_originals;
  InstanceSlot *slots;
  unsigned num_slots;
  pthread_mutex_t lock; /* guards `idle` and cloning */
  Instances *idle;
};

static inline bool braid__step_is_stage(const Step *step) { return step->branches.count > 0; }

/* Whether each pass of the step, at any depth, changes only the op that it runs on. */
static inline bool braid__step_keeps_to_its_ops(const Step *step) {
  BRAID_EACH (branch, step->branches)
    if ((*branch)->threading != BRAID_THREADING_ANY)
      return false;
  return braid__step_is_stage(step) || step->prototype->view.threading == BRAID_THREADING_ANY;
}

/* The name of the first pass, at any depth. It is empty if there is none, or no plan. */
static inline MlirStringRef braid__plan_first_pass(const Plan *plan) {
  while (plan && plan->steps.count > 0 && braid__step_is_stage(plan->steps.items))
    plan = plan->steps.items->branches.items[0];
  return plan && plan->steps.count > 0 ? plan->steps.items->prototype->name : (MlirStringRef){0};
}

typedef struct Interned {
  MlirIdentifier text;
  BraidPipeline *pipeline;
} Interned;

/* All the plans of one run. */
typedef struct Plans {
  /* Constant. */
  PassSite site;
  MlirPassManager root_manager; /* null unless the run began with one */
  Instrumentor *instrumentor;   /* that manager's; may be null */
  const BraidPipeline *root_pipeline;

  pthread_mutex_t lock; /* recursive; guards the next four and the making of plans */
  BRAID_ARRAY(BraidPipeline *) adopted;
  BRAID_ARRAY(Interned) interned;
  unsigned loading_bans;
  uint64_t num_places, num_root_places; /* those of the root pipeline come first */

  /* managers.c */
  ChildMap managers_by_address, managers_by_generation;

  /* origin.c */
  pthread_mutex_t origins_lock;
  struct Origin *origins;
  ChildMap first_replicas;
} Plans;

/* plans.c */

void braid__plans_open(Plans *plans, BraidRunner *runner, MlirOperation root,
                       MlirPassManager root_manager);

/* Destroys every plan, and the pipelines that the run owns. Nothing may be running. */
void braid__plans_close(Plans *plans);

/* While there is a ban, no plan loads a dialect. Adding one waits for any that is doing so. */
void braid__plans_ban_loading(Plans *plans, int change);

void braid__plan_destroy(Plan *plan);

/* planner.c. Each reports its errors and returns null, having destroyed whatever it made. */

/* Plans the pipeline that a run begins with, and those that its passes declare, loading the
 * dialects that they need. The run owns the plan. */
Plan *braid__plan_root(Plans *plans, BraidPipeline *pipeline, MlirOperation root);

/* For a plan that is made while the run is under way. */
typedef struct PlanRequest {
  MlirOperation target; /* errors are at its location */
  bool may_load;        /* nothing else is running, so dialects can still be loaded */

  /* For a dynamic pipeline: the pass that runs it, and the strand with which that began. */
  BraidPass *caller;
  const Strand *call;
} PlanRequest;

/* Returns the plan of a dynamic pipeline, making it if it was not declared. Any task may call this.
 * The run owns the plan. */
Plan *braid__plan_dynamic(Plans *plans, BraidPipeline *pipeline, PlanRequest request);

/* Plans a manager without initializing its C++ passes, or a stand-in that MLIR has reached. The
 * caller owns the plan. */
Plan *braid__plan_manager(Plans *plans, MlirOpPassManager manager, PlanRequest request);
Plan *braid__plan_stand_in(Plans *plans, MlirPass stand_in, PlanRequest request);

/* managers.c */

/* Returns the plan of a manager that a pass runs, for use until braid__plan_give_back; or reports
 * why there is none. Any number of tasks may borrow one manager at once. */
Plan *braid__plan_borrow(Plans *plans, MlirOpPassManager manager, PlanRequest request);

/* Does nothing to a plan that was not borrowed. */
void braid__plan_give_back(Plan *plan);

void braid__manager_plans_destroy(Plans *plans);

/* merge.c */

/* Whether the plan is one to run on ops of this name. */
bool braid__plan_accepts(const Plan *plan, MlirIdentifier name);

/* The branch that ops of this name take, or null. */
Plan *braid__branch_for(const Step *stage, MlirIdentifier name);

/* Merges neighbouring stages at every depth. The dialects must be loaded. */
void braid__plan_merge(Plan *plan);

/* instances.c */

void braid__instances_init(Plan *plan, unsigned workers);
void braid__instances_destroy(Plan *plan);

/* Any number of tasks may call these at once. */
Instances *braid__instances_check_out(Plan *plan);
void braid__instances_check_in(Plan *plan, Instances *instances);

/* Instead of checking them in: destroys them, unless they are the originals. */
void braid__instances_discard(Plan *plan, Instances *instances);

/* Returns one more instance of a pass, for the caller to destroy. It is cloned from `idle`, which
 * the caller has checked out and is not running. Any number of tasks may call this at once. */
BraidPass *braid__instances_clone(Plan *plan, const BraidPass *idle);

/* These go around each time that a borrowed plan is in use. The second destroys every clone of a
 * C++ pass, at all depths. */
void braid__instances_begin_use(Plan *plan);
void braid__instances_end_use(Plan *plan);

#endif
