/* Making plans. The order matters:
 *
 *   1. Translate the pipeline, constructing and initializing its C passes. They may declare more
 *      pipelines, which are translated in turn.
 *   2. Load the dialects that any of MLIR's passes need. A context cannot load one while tasks run,
 *      so a plan that is made later can only check that its dialects are there.
 *   3. Fuse stages, which has to know the ops; then initialize MLIR's passes, some of which collect
 *      patterns from whichever dialects are loaded.
 *   4. Work out how parallel each plan may be. */
#include "braid/dynamic.h"
#include "pass/pass.h"
#include "plan/known_passes.h"
#include "plan/pipeline.h"

struct Planner {
  Run *run;
  MlirOperation root;    /* null once tasks may be running */
  MlirLocation location; /* for errors */
  size_t first_planned;  /* the run's pipelines from here on are this planner's work */
  MlirDialectRegistry needs;
  bool failed;
};

static void refuse_dialect(Planner *planner, MlirStringRef dialect) {
  braid_emit(planner->location, MlirDiagnosticError,
             "the pipeline needs dialect '%.*s', which is not loaded; the pass that runs it must "
             "declare the pipeline or the dialect",
             BRAID_REF_ARGS(dialect));
  planner->failed = true;
}

static void load_dialects_of(Planner *planner, const BraidPassDef *def) {
  MlirContext context = planner->run->context;
  for (const char *const *name = def->dialects; name && *name && !planner->failed; name++) {
    if (braid__context_has_loaded(context, *name))
      continue;
    if (mlirOperationIsNull(planner->root)) {
      refuse_dialect(planner, braid__ref(*name));
    } else if (mlirDialectIsNull(mlirContextGetOrLoadDialect(context, braid__ref(*name)))) {
      braid_emit(planner->location, MlirDiagnosticError,
                 "pass '%s' needs dialect '%s', which is not registered", def->name, *name);
      planner->failed = true;
    }
  }
}

static Plan *translate(Planner *planner, MlirOpPassManager manager, bool add_needs);

static void add_step(Planner *planner, Plan *plan, MlirPass pass, bool add_needs) {
  Step step = {
      .pass = pass, .name = braid__mlir_pass_name(pass), .title = braid__mlir_pass_title(pass)};
  if (step.name.length == 0)
    step.name = step.title;
  for (size_t i = 0; i < braid__adaptor_size(pass); i++)
    BRAID_PUSH(step.branches, translate(planner, braid__adaptor_manager(pass, i), add_needs));

  const BraidPassDef *stand_in = braid__stand_in_def(pass);
  const BraidPassDef *def = stand_in ? stand_in : braid__replacement_for(step.name);
  if (add_needs && !stand_in && !braid__step_is_stage(&step))
    braid__mlir_pass_add_needs(pass, planner->needs);
  step.threading = def ? def->threading : braid__known_threading(pass);
  if (def)
    load_dialects_of(planner, def);
  if (def && !planner->failed) {
    step.c_pass = braid__pass_create(def, pass, planner->run, planner, planner->root);
    planner->failed |= atomic_load(&step.c_pass->failed);
  }
  BRAID_PUSH(plan->steps, step);
}

/* Returns the plan that `pass` belongs in: `plan`, or that of its children if the pass is split. */
static Plan *home_of(Planner *planner, Plan *plan, MlirPass pass) {
  MlirStringRef name = braid__mlir_pass_name(pass);
  if (!plan->anchor.ptr || !braid__ref_is(mlirIdentifierStr(plan->anchor), "builtin.module") ||
      !braid__ref_in(name, planner->run->runner->options.split_passes))
    return plan;
  if (braid__mlir_pass_has_anchor(pass)) {
    braid_emit(planner->location, MlirDiagnosticError,
               "pass '%.*s' cannot be split, since it runs only on modules", BRAID_REF_ARGS(name));
    planner->failed = true;
    return plan;
  }
  if (plan->steps.count == 0 || !plan->steps.items[plan->steps.count - 1].is_split) {
    Step stage = {.pass = pass, .name = name, .title = name, .is_split = true};
    BRAID_PUSH(stage.branches, BRAID_NEW(Plan));
    BRAID_PUSH(plan->steps, stage);
  }
  return plan->steps.items[plan->steps.count - 1].branches.items[0];
}

static Plan *translate(Planner *planner, MlirOpPassManager manager, bool add_needs) {
  Plan *plan = BRAID_NEW(Plan);
  MlirStringRef anchor = braid__manager_anchor(manager);
  if (!braid__ref_is(anchor, "any"))
    plan->anchor = mlirIdentifierGet(planner->run->context, anchor);
  for (size_t i = 0; i < braid__manager_size(manager) && !planner->failed; i++) {
    MlirPass pass = braid__manager_pass(manager, i);
    add_step(planner, home_of(planner, plan, pass), pass, add_needs);
  }
  return plan;
}

static void provide_needs(Planner *planner) {
  MlirContext context = planner->run->context;
  if (!mlirOperationIsNull(planner->root)) {
    braid__registry_load(planner->needs, context);
    return;
  }
  MlirStringRef missing = braid__registry_find_missing(planner->needs, context);
  if (missing.data)
    refuse_dialect(planner, missing);
}

static bool check_anchors(const Run *run, const Plan *plan) {
  BRAID_EACH (step, plan->steps)
    BRAID_EACH (branch, step->branches)
      if (!check_anchors(run, *branch))
        return false;
  if (!plan->anchor.ptr || !braid__name_is_registered(plan->anchor))
    return true;
  BRAID_EACH (step, plan->steps)
    if (!braid__mlir_pass_accepts_name(step->pass, plan->anchor)) {
      braid_emit(mlirLocationUnknownGet(run->context), MlirDiagnosticError,
                 "unable to schedule pass '%.*s' on a PassManager intended to run on '%.*s'!",
                 BRAID_REF_ARGS(step->title), BRAID_REF_ARGS(mlirIdentifierStr(plan->anchor)));
      return false;
    }
  return true;
}

static bool initialize(const Run *run, Plan *plan, bool with_mlir_passes) {
  braid__instances_init(plan, braid_scheduler_workers(run->runner->scheduler));
  BRAID_EACH (step, plan->steps) {
    BRAID_EACH (branch, step->branches) {
      if (!initialize(run, *branch, with_mlir_passes))
        return false;
      plan->num_passes += (*branch)->num_passes;
    }
    if (braid__step_is_stage(step))
      continue;
    plan->num_passes++;
    if (with_mlir_passes && !step->c_pass && !braid__mlir_pass_initialize(step->pass, run->context))
      return false;
  }
  return true;
}

static void complete(Planner *planner, Plan *plan, bool with_mlir_passes) {
  if (planner->failed)
    return;
  braid__plan_fuse(plan);
  planner->failed =
      !check_anchors(planner->run, plan) || !initialize(planner->run, plan, with_mlir_passes);
}

static void raise_to(BraidThreading *threading, BraidThreading floor, bool *changed) {
  if (*threading < floor) {
    *threading = floor;
    *changed = true;
  }
}

static void propagate_threading(Plan *plan, bool *changed) {
  BRAID_EACH (step, plan->steps) {
    raise_to(&plan->threading, step->threading, changed);
    BRAID_EACH (branch, step->branches) {
      propagate_threading(*branch, changed);
      raise_to(&plan->threading, (*branch)->threading, changed);
    }
    if (!step->c_pass)
      continue;
    BRAID_EACH (declared, step->c_pass->declared)
      raise_to(&step->c_pass->pipelines_threading, (*declared)->plan->threading, changed);
    raise_to(&plan->threading, step->c_pass->pipelines_threading, changed);
  }
}

static Planner begin(Run *run, MlirOperation root, MlirOperation target) {
  pthread_mutex_lock(&run->plan_lock);
  return (Planner){.run = run,
                   .root = root,
                   .location = mlirOperationGetLocation(target),
                   .first_planned = run->planned.count,
                   .needs = mlirDialectRegistryCreate()};
}

/* Plans every pipeline that was claimed, and completes `loose`, a translated plan that belongs to
 * no pipeline, if that is not null. */
static bool finish(Planner *planner, Plan *loose) {
  Run *run = planner->run;
  size_t first = planner->first_planned;
  for (size_t i = first; i < run->planned.count && !planner->failed; i++) {
    BraidPipeline *pipeline = run->planned.items[i];
    pipeline->plan = translate(planner, pipeline->manager, true);
    pipeline->plan->runs_prototypes = i == first && !mlirOperationIsNull(planner->root);
  }
  if (!planner->failed)
    provide_needs(planner);
  if (loose)
    complete(planner, loose, false);
  for (size_t i = first; i < run->planned.count; i++)
    complete(planner, run->planned.items[i]->plan, true);

  /* Pipelines can declare each other, so this goes round until nothing changes. */
  for (bool changed = !planner->failed; changed;) {
    changed = false;
    if (loose)
      propagate_threading(loose, &changed);
    for (size_t i = first; i < run->planned.count; i++)
      propagate_threading(run->planned.items[i]->plan, &changed);
  }

  /* A failure is not remembered: whoever tries next gets the same errors, on any schedule. */
  while (planner->failed && run->planned.count > first)
    braid__pipeline_unplan(run->planned.items[run->planned.count - 1]);
  for (size_t i = first; i < run->planned.count; i++)
    atomic_store_explicit(&run->planned.items[i]->is_ready, true, memory_order_release);
  mlirDialectRegistryDestroy(planner->needs);
  pthread_mutex_unlock(&run->plan_lock);
  return !planner->failed;
}

static bool claim(Planner *planner, BraidPipeline *pipeline) {
  const char *problem = NULL;
  Run *owner = NULL;
  if (pipeline->outermost != pipeline)
    problem = "a nested pipeline cannot be run on its own";
  else if (atomic_compare_exchange_strong(&pipeline->run, &owner, planner->run))
    BRAID_PUSH(planner->run->planned, pipeline);
  else if (owner != planner->run)
    problem = "the pipeline is in use by another run";
  else if (pipeline == planner->run->root_pipeline)
    problem = "the pipeline that a run began with cannot also be one of its dynamic pipelines";
  if (!problem)
    return true;
  braid_emit(planner->location, MlirDiagnosticError, "%s", problem);
  planner->failed = true;
  return false;
}

Plan *braid__plan_root(Run *run, BraidPipeline *pipeline, MlirOperation root) {
  Planner planner = begin(run, root, root);
  claim(&planner, pipeline);
  run->root_pipeline = pipeline;
  return finish(&planner, NULL) ? pipeline->plan : NULL;
}

Plan *braid__plan_dynamic(Run *run, BraidPipeline *pipeline, MlirOperation target) {
  if (BRAID_LIKELY(atomic_load_explicit(&pipeline->is_ready, memory_order_acquire) &&
                   atomic_load_explicit(&pipeline->run, memory_order_relaxed) == run &&
                   pipeline != run->root_pipeline))
    return pipeline->plan;
  Planner planner = begin(run, (MlirOperation){NULL}, target);
  claim(&planner, pipeline);
  return finish(&planner, NULL) ? pipeline->plan : NULL;
}

static Plan *finish_loose(Planner *planner, Plan *plan) {
  plan->runs_prototypes = true;
  if (finish(planner, plan))
    return plan;
  braid__plan_destroy(plan);
  return NULL;
}

/* As in MLIR, the pass that owns the manager answers for its dialects. */
Plan *braid__plan_native(Run *run, MlirOpPassManager manager, MlirOperation target) {
  if (!braid__manager_initialize(manager, run->context, run->generation))
    return NULL;
  Planner planner = begin(run, (MlirOperation){NULL}, target);
  return finish_loose(&planner, translate(&planner, manager, false));
}

Plan *braid__plan_hosted(Run *run, MlirPass stand_in, MlirOperation target) {
  Planner planner = begin(run, (MlirOperation){NULL}, target);
  Plan *plan = BRAID_NEW(Plan);
  add_step(&planner, plan, stand_in, false);
  return finish_loose(&planner, plan);
}

void braid__plan_destroy(Plan *plan) {
  if (!plan)
    return;
  braid__instances_destroy(plan);
  BRAID_EACH (step, plan->steps) {
    BRAID_EACH (branch, step->branches)
      braid__plan_destroy(*branch);
    free((void *)step->branches.items);
    braid__pass_destroy(step->c_pass);
  }
  free(plan->steps.items);
  free(plan);
}

void braid_pass_declare(BraidPass *pass, BraidPipeline *pipeline) {
  if (!pass->planner)
    braid__fatal("a pipeline can be declared only from a pass's construct or initialize");
  if (claim(pass->planner, pipeline))
    BRAID_PUSH(pass->declared, pipeline);
}

BraidPipeline *braid_pass_intern(BraidPass *pass, MlirStringRef elements,
                                 MlirStringCallback on_error, void *data) {
  Run *run = pass->run;
  Interned wanted = {.text = mlirIdentifierGet(run->context, elements)};
  pthread_mutex_lock(&run->plan_lock);
  BRAID_EACH (interned, run->interned)
    if (interned->text.ptr == wanted.text.ptr)
      wanted = *interned;
  if (!wanted.pipeline) {
    wanted.pipeline = braid_pipeline_create(braid__ref("any"));
    if (mlirLogicalResultIsSuccess(braid_pipeline_add(wanted.pipeline, elements, on_error, data))) {
      BRAID_PUSH(run->interned, wanted);
    } else {
      braid_pipeline_destroy(wanted.pipeline);
      wanted.pipeline = NULL;
    }
  }
  pthread_mutex_unlock(&run->plan_lock);
  if (wanted.pipeline && pass->planner)
    braid_pass_declare(pass, wanted.pipeline);
  return wanted.pipeline;
}
