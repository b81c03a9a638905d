/* The plans of one run, and the pipelines that it owns. */
#include "braid/dynamic.h"
#include "plan/origin.h"
#include "plan/pipeline.h"

void braid__plans_open(Plans *plans, BraidRunner *runner, MlirOperation root,
                       MlirPassManager root_manager) {
  *plans =
      (Plans){.site = {runner, mlirOperationGetContext(root), mlirOperationGetLocation(root),
                       .intern = braid_pass_intern},
              .root_manager = root_manager,
              .instrumentor = root_manager.ptr ? braid__manager_instrumentor(root_manager) : NULL,
              .lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
              .origins_lock = PTHREAD_MUTEX_INITIALIZER};
}

void braid__plans_close(Plans *plans) {
  braid__origins_destroy(plans); /* first, since the end of a clone now says nothing of its pass */
  braid__manager_plans_destroy(plans);
  while (plans->adopted.count > 0)
    braid__pipeline_unplan(plans->adopted.items[plans->adopted.count - 1]);
  free((void *)plans->adopted.items);
  BRAID_EACH (interned, plans->interned)
    braid_pipeline_destroy(interned->pipeline);
  free(plans->interned.items);
  pthread_mutex_destroy(&plans->origins_lock);
  pthread_mutex_destroy(&plans->lock);
}

void braid__plans_ban_loading(Plans *plans, int change) {
  pthread_mutex_lock(&plans->lock);
  plans->loading_bans += (unsigned)change;
  pthread_mutex_unlock(&plans->lock);
}

void braid__plan_destroy(Plan *plan) {
  if (!plan)
    return;
  braid__instances_destroy(plan);
  BRAID_EACH (step, plan->steps) {
    BRAID_EACH (branch, step->branches)
      braid__plan_destroy(*branch);
    free((void *)step->branches.items);
    braid__pass_destroy(step->prototype);
  }
  free(plan->steps.items);
  free(plan);
}

BraidPipeline *braid_pass_intern(BraidPass *pass, MlirStringRef elements,
                                 MlirStringCallback on_error, void *data) {
  _Static_assert(offsetof(Plans, site) == 0, "a site is the first member of its plans");
  Plans *plans = (Plans *)pass->site;
  Interned wanted = {.text = mlirIdentifierGet(plans->site.context, elements)};
  pthread_mutex_lock(&plans->lock);
  BRAID_EACH (interned, plans->interned)
    if (interned->text.ptr == wanted.text.ptr)
      wanted = *interned;
  if (!wanted.pipeline) {
    wanted.pipeline = braid_pipeline_create(braid__ref("any"));
    if (mlirLogicalResultIsSuccess(braid_pipeline_add(wanted.pipeline, elements, on_error, data))) {
      BRAID_PUSH(plans->interned, wanted);
    } else {
      braid_pipeline_destroy(wanted.pipeline);
      wanted.pipeline = NULL;
    }
  }
  pthread_mutex_unlock(&plans->lock);
  if (wanted.pipeline && pass->planner)
    braid_pass_declare(pass, wanted.pipeline);
  return wanted.pipeline;
}
