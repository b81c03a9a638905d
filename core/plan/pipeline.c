#include "plan/pipeline.h"

#include "bridge/passes.h"
#include "plan/initialization.h"
#include "plan/text.h"

BraidPipeline *braid_pipeline_borrow(MlirOpPassManager manager) {
  BraidPipeline *pipeline = BRAID_NEW(BraidPipeline);
  pipeline->manager = manager;
  pipeline->outermost = pipeline;
  return pipeline;
}

BraidPipeline *braid_pipeline_create(MlirStringRef anchor) {
  BraidPipeline *pipeline = braid_pipeline_borrow(braid__manager_create(anchor));
  pipeline->owns_manager = true;
  return pipeline;
}

/* Returns a copy for MLIR's parser, which may read one byte past its text; or null, having said
 * why.
 */
static char *prepare(MlirStringRef text, MlirStringCallback on_error, void *data) {
  char *copy = braid__copy_string(text.data, text.length);
  PipelineText state = {0};
  braid__pipeline_text_tidy(&state, copy);
  if (!state.is_too_deep)
    return copy;
  if (on_error)
    on_error(braid__ref(BRAID_PIPELINE_TOO_DEEP), data);
  free(copy);
  return NULL;
}

BraidPipeline *braid_pipeline_parse(MlirStringRef text, MlirStringCallback on_error, void *data) {
  BraidPipeline *pipeline = braid_pipeline_create(braid__ref("any"));
  char *copy = prepare(text, on_error, data);
  bool parsed =
      copy && braid__manager_parse(pipeline->manager, mlirStringRefCreate(copy, text.length),
                                   on_error ? on_error : braid__discard, data);
  free(copy);
  if (parsed)
    return pipeline;
  braid_pipeline_destroy(pipeline);
  return NULL;
}

void braid_pipeline_destroy(BraidPipeline *pipeline) {
  if (!pipeline)
    return;
  braid__pipeline_unplan(pipeline);
  BRAID_EACH (nested, pipeline->nested)
    braid_pipeline_destroy(*nested);
  free((void *)pipeline->nested.items);
  if (pipeline->owns_manager)
    braid__manager_destroy(pipeline->manager);
  free(pipeline);
}

MlirLogicalResult braid_pipeline_add(BraidPipeline *pipeline, MlirStringRef elements,
                                     MlirStringCallback on_error, void *data) {
  char *copy = prepare(elements, on_error, data);
  if (!copy)
    return mlirLogicalResultFailure();
  elements.data = copy;
  /* MLIR adds elements one by one and keeps those before a bad one, so try a scratch copy first. */
  MlirOpPassManager scratch = braid__manager_create(braid__manager_anchor(pipeline->manager));
  MlirLogicalResult result =
      mlirOpPassManagerAddPipeline(scratch, elements, on_error ? on_error : braid__discard, data);
  braid__manager_destroy(scratch);
  if (mlirLogicalResultIsSuccess(result)) {
    braid__pipeline_unplan(pipeline->outermost);
    result = mlirOpPassManagerAddPipeline(pipeline->manager, elements, braid__discard, NULL);
  }
  free(copy);
  return result;
}

void braid_pipeline_add_pass(BraidPipeline *pipeline, MlirPass pass) {
  braid__pipeline_unplan(pipeline->outermost);
  mlirOpPassManagerAddOwnedPass(pipeline->manager, pass);
}

BraidPipeline *braid_pipeline_nest(BraidPipeline *pipeline, MlirStringRef anchor) {
  braid__pipeline_unplan(pipeline->outermost);
  BraidPipeline *nested =
      braid_pipeline_borrow(mlirOpPassManagerGetNestedUnder(pipeline->manager, anchor));
  nested->outermost = pipeline->outermost;
  BRAID_PUSH(pipeline->nested, nested);
  return nested;
}

bool braid_pipeline_is_empty(const BraidPipeline *pipeline) {
  return braid__manager_size(pipeline->manager) == 0;
}

void braid_pipeline_print(const BraidPipeline *pipeline, MlirStringCallback callback, void *data) {
  mlirPrintPassPipeline(pipeline->manager, callback, data);
}

void braid__pipeline_unplan(BraidPipeline *pipeline) {
  Plans *plans = atomic_load(&pipeline->owner);
  if (!plans)
    return;
  pthread_mutex_lock(&plans->lock);
  BraidPipeline **end = plans->adopted.items + --plans->adopted.count, **place = end;
  while (*place != pipeline)
    place--;
  memmove((void *)place, (void *)(place + 1), (size_t)(end - place) * sizeof *place);
  Plan *plan = pipeline->plan;
  pipeline->plan = NULL;
  braid__initialization_release(pipeline->initialization);
  pipeline->initialization = NULL;
  atomic_store(&pipeline->is_ready, false);
  /* Destructing a pass may destroy other pipelines, so the list is put right first. */
  braid__plan_destroy(plan);
  atomic_store(&pipeline->owner, NULL);
  pthread_mutex_unlock(&plans->lock);
}
