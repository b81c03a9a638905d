/* Making plans. The order matters:
 *
 *   1. Translate the pipeline, constructing and initializing its C passes. They may declare more
 *      pipelines, which are translated in turn.
 *   2. Load the dialects that any C++ pass needs. A context cannot load one while other work runs,
 *      so a plan that is made then can only check that its dialects are there.
 *   3. Merge stages, which has to know the ops; then initialize the C++ passes, some of which
 *      collect patterns from whichever dialects are loaded.
 *   4. Work out how parallel each plan may be. */
#include "braid/dynamic.h"
#include "bridge/context.h"
#include "bridge/manager.h"
#include "bridge/passes.h"
#include "facts/declared.h"
#include "facts/names.h"
#include "pass/registry.h"
#include "pass/threading.h"
#include "plan/origin.h"
#include "plan/pipeline.h"

typedef struct Planner {
  Plans *plans;
  MlirOperation root;    /* null once passes are running */
  MlirLocation location; /* for errors */
  bool may_load;
  size_t first_adopted; /* the run's pipelines from here on are this planner's work */
  MlirDialectRegistry needs;
  bool failed;
} Planner;

static void refuse_dialect(Planner *planner, MlirStringRef dialect) {
  braid_emit(planner->location, MlirDiagnosticError,
             "the pipeline needs dialect '%.*s', which is not loaded; the pass that runs it must "
             "declare the pipeline or the dialect",
             BRAID_REF_ARGS(dialect));
  planner->failed = true;
}

static void load_dialects(Planner *planner, const BraidPassDef *def, bool are_optional) {
  MlirContext context = planner->plans->site.context;
  const char *const *name = are_optional ? def->optional_dialects : def->dialects;
  for (; name && *name && !planner->failed; name++) {
    if (braid__context_has_loaded(context, braid__ref(*name)) ||
        (are_optional && !braid__context_can_load(context, braid__ref(*name))))
      continue;
    if (!planner->may_load) {
      refuse_dialect(planner, braid__ref(*name));
    } else if (mlirDialectIsNull(mlirContextGetOrLoadDialect(context, braid__ref(*name)))) {
      braid_emit(planner->location, MlirDiagnosticError,
                 "pass '%s' needs dialect '%s', which is not registered", def->name, *name);
      planner->failed = true;
    }
  }
}

static void load_dialects_of(Planner *planner, const BraidPassDef *def) {
  load_dialects(planner, def, false);
  load_dialects(planner, def, true);
}

static BraidPass *make_prototype(Planner *planner, MlirPass pass) {
  PassSite *site = &planner->plans->site;
  const BraidPassDef *stand_in = braid__stand_in_def(pass);
  const BraidPassDef *def =
      stand_in ? stand_in : braid__replacement_for(braid__mlir_pass_name(pass));
  BraidPass *prototype = braid__pass_create(site, pass, def);
  prototype->place.number = planner->plans->num_places++;
  braid__names_meet_pass(pass);
  prototype->facts = braid__facts_of_instance(pass, def != NULL);
  BraidThreading known = stand_in ? braid__known_threading(site->runner, pass)
                                  : braid__pass_requirements(site->runner, pass, planner->needs);
  if (!def) {
    if (braid__requested_threading(site->runner, pass) != BRAID_THREADING_ANY)
      prototype->facts.escapes = NULL;
    /* A C++ pass cannot say which of the two it means. */
    prototype->own_threading = prototype->pipelines_threading = known;
    return prototype;
  }
  prototype->own_threading = BRAID_MAX(known, def->threading);
  load_dialects_of(planner, def);
  planner->failed = planner->failed || !braid__pass_construct(prototype, planner, planner->root);
  return prototype;
}

static Plan *translate(Planner *planner, MlirOpPassManager manager);

static void add_step(Planner *planner, Plan *plan, MlirPass pass) {
  size_t num_branches = braid__adaptor_size(pass);
  Step step = {.prototype = num_branches ? braid__pass_create(&planner->plans->site, pass, NULL)
                                         : make_prototype(planner, pass)};
  for (size_t i = 0; i < num_branches; i++)
    BRAID_PUSH(step.branches, translate(planner, braid__adaptor_manager(pass, i)));
  BRAID_PUSH(plan->steps, step);
}

static bool is_for_modules(const Plan *plan) {
  return plan->anchor.ptr && braid__ref_is(mlirIdentifierStr(plan->anchor), "builtin.module");
}

/* Returns the plan that `pass` belongs in: `plan`, or that of its children if the pass is split. */
static Plan *home_of(Planner *planner, Plan *plan, MlirPass pass) {
  PassSite *site = &planner->plans->site;
  MlirStringRef name = braid__mlir_pass_name(pass);
  if (!is_for_modules(plan) || !braid__ref_in(name, site->runner->options.split_passes))
    return plan;
  if (braid__mlir_pass_has_anchor(pass)) {
    braid_emit(planner->location, MlirDiagnosticError,
               "pass '%.*s' cannot be split, since it runs only on modules", BRAID_REF_ARGS(name));
    planner->failed = true;
    return plan;
  }
  if (plan->steps.count == 0 || !plan->steps.items[plan->steps.count - 1].is_split) {
    Step stage = {.prototype = braid__pass_create(site, pass, NULL), .is_split = true};
    BRAID_PUSH(stage.branches, BRAID_NEW(Plan));
    BRAID_PUSH(plan->steps, stage);
  }
  return plan->steps.items[plan->steps.count - 1].branches.items[0];
}

static Plan *translate(Planner *planner, MlirOpPassManager manager) {
  Plan *plan = BRAID_NEW(Plan);
  MlirStringRef anchor = braid__manager_anchor(manager);
  if (!braid__ref_is(anchor, "any"))
    plan->anchor = mlirIdentifierGet(planner->plans->site.context, anchor);
  for (size_t i = 0; i < braid__manager_size(manager) && !planner->failed; i++) {
    MlirPass pass = braid__manager_pass(manager, i);
    add_step(planner, home_of(planner, plan, pass), pass);
  }
  return plan;
}

static void provide_needs(Planner *planner) {
  MlirContext context = planner->plans->site.context;
  if (planner->may_load) {
    braid__needs_load(planner->needs, context);
    braid__meet_context(context);
    return;
  }
  MlirStringRef missing = braid__needs_missing_dialect(planner->needs, context);
  if (missing.data) {
    refuse_dialect(planner, missing);
  } else if (braid__needs_missing_extension(planner->needs, context)) {
    braid_emit(planner->location, MlirDiagnosticError,
               "the pipeline needs an extension of a dialect, which is not loaded; the pass that "
               "runs it must declare the pipeline");
    planner->failed = true;
  }
}

static bool check_anchors(MlirContext context, const Plan *plan) {
  BRAID_EACH (step, plan->steps)
    BRAID_EACH (branch, step->branches)
      if (!check_anchors(context, *branch))
        return false;
  if (!plan->anchor.ptr || !braid__name_is_registered(plan->anchor))
    return true;
  BRAID_EACH (step, plan->steps)
    if (!braid__mlir_pass_accepts_name(step->prototype->view.mlir, plan->anchor)) {
      braid_emit(mlirLocationUnknownGet(context), MlirDiagnosticError,
                 "unable to schedule pass '%.*s' on a PassManager intended to run on '%.*s'!",
                 BRAID_REF_ARGS(step->prototype->title),
                 BRAID_REF_ARGS(mlirIdentifierStr(plan->anchor)));
      return false;
    }
  return true;
}

static bool initialize(const Plans *plans, Plan *plan, bool with_cpp_passes) {
  plan->is_instrumented = plans->instrumentor != NULL;
  braid__instances_init(plan, braid_scheduler_workers(plans->site.runner->scheduler));
  BRAID_EACH (step, plan->steps) {
    BRAID_EACH (branch, step->branches) {
      if (!initialize(plans, *branch, with_cpp_passes))
        return false;
      plan->num_passes += (*branch)->num_passes;
    }
    if (braid__step_is_stage(step))
      continue;
    plan->num_passes++;
    if (with_cpp_passes && !step->prototype->def &&
        !braid__mlir_pass_initialize(step->prototype->view.mlir, plans->site.context))
      return false;
  }
  return true;
}

static void complete(Planner *planner, Plan *plan, bool with_cpp_passes) {
  if (planner->failed)
    return;
  braid__plan_merge(plan);
  planner->failed = !check_anchors(planner->plans->site.context, plan) ||
                    !initialize(planner->plans, plan, with_cpp_passes);
}

static bool has_new_cpp_pass(const Plan *plan) {
  BRAID_EACH (step, plan->steps) {
    BRAID_EACH (branch, step->branches)
      if (has_new_cpp_pass(*branch))
        return true;
    if (!braid__step_is_stage(step) && !step->prototype->def &&
        !braid__mlir_pass_is_initialized(step->prototype->view.mlir))
      return true;
  }
  return false;
}

/* MLIR's reproducer remembers a failed pass until the next run, which a clone would not live to
 * see. Such a run is serial, so it needs none. */
static void run_originals(Plan *plan) {
  plan->originals = ORIGINALS_ONLY;
  BRAID_EACH (step, plan->steps)
    BRAID_EACH (branch, step->branches)
      run_originals(*branch);
}

/* As in MLIR, a manager that runs again is initialized again only if it or its context changed. */
static void complete_root_manager(Planner *planner, Plan *plan) {
  if (planner->failed)
    return;
  MlirPassManager manager = planner->plans->root_manager;
  bool has_changed = !braid__manager_knows_context(manager) || has_new_cpp_pass(plan);
  braid__origins_inherit(planner->plans, !has_changed);
  complete(planner, plan, has_changed);
  if (braid__manager_has_reproducer(manager))
    run_originals(plan);
  if (!planner->failed)
    braid__manager_note_context(manager);
}

static void raise_to(BraidThreading *threading, BraidThreading floor, bool *changed) {
  if (*threading < floor) {
    *threading = floor;
    *changed = true;
  }
}

static void propagate_threading(Plan *plan, bool *changed) {
  BRAID_EACH (step, plan->steps) {
    BraidPass *pass = step->prototype;
    BRAID_EACH (branch, step->branches) {
      propagate_threading(*branch, changed);
      raise_to(&plan->threading, (*branch)->threading, changed);
    }
    BRAID_EACH (declared, pass->declared)
      raise_to(&pass->pipelines_threading, (*declared)->plan->threading, changed);
    pass->view.threading = BRAID_MAX(pass->own_threading, pass->pipelines_threading);
    raise_to(&plan->threading, pass->view.threading, changed);
  }
}

static Planner begin(Plans *plans, PlanRequest request) {
  pthread_mutex_lock(&plans->lock);
  return (Planner){.plans = plans,
                   .location = mlirOperationGetLocation(request.target),
                   .may_load = request.may_load && plans->loading_bans == 0,
                   .first_adopted = plans->adopted.count,
                   .needs = mlirDialectRegistryCreate()};
}

/* Plans every pipeline that was adopted, and completes `loose`, a translated plan that belongs to
 * no pipeline, if that is not null. */
static bool finish(Planner *planner, Plan *loose) {
  Plans *plans = planner->plans;
  size_t first = planner->first_adopted;
  for (size_t i = first; i < plans->adopted.count && !planner->failed; i++) {
    BraidPipeline *pipeline = plans->adopted.items[i];
    pipeline->plan = translate(planner, pipeline->manager);
    if (pipeline == plans->root_pipeline) {
      pipeline->plan->originals = ORIGINALS_ONLY;
      plans->num_root_places = plans->num_places;
    }
  }
  if (!planner->failed)
    provide_needs(planner);
  if (loose)
    complete(planner, loose, false);
  for (size_t i = first; i < plans->adopted.count; i++)
    if (plans->root_manager.ptr && plans->adopted.items[i] == plans->root_pipeline)
      complete_root_manager(planner, plans->adopted.items[i]->plan);
    else
      complete(planner, plans->adopted.items[i]->plan, true);

  /* Pipelines can declare each other, so this goes round until nothing changes. */
  for (bool changed = !planner->failed; changed;) {
    changed = false;
    if (loose)
      propagate_threading(loose, &changed);
    for (size_t i = first; i < plans->adopted.count; i++)
      propagate_threading(plans->adopted.items[i]->plan, &changed);
  }

  /* A failure is not remembered: whoever tries next gets the same errors, on any schedule. */
  while (planner->failed && plans->adopted.count > first)
    braid__pipeline_unplan(plans->adopted.items[plans->adopted.count - 1]);
  for (size_t i = first; i < plans->adopted.count; i++)
    atomic_store_explicit(&plans->adopted.items[i]->is_ready, true, memory_order_release);
  mlirDialectRegistryDestroy(planner->needs);
  pthread_mutex_unlock(&plans->lock);
  return !planner->failed;
}

static bool adopt(Planner *planner, BraidPipeline *pipeline) {
  const char *problem = NULL;
  Plans *plans = planner->plans, *owner = NULL;
  if (pipeline->outermost != pipeline)
    problem = "a nested pipeline cannot be run on its own";
  else if (atomic_compare_exchange_strong(&pipeline->owner, &owner, plans))
    BRAID_PUSH(plans->adopted, pipeline);
  else if (owner != plans)
    problem = "the pipeline is in use by another run";
  else if (pipeline == plans->root_pipeline)
    problem = "the pipeline that a run began with cannot also be one of its dynamic pipelines";
  if (!problem)
    return true;
  braid_emit(planner->location, MlirDiagnosticError, "%s", problem);
  planner->failed = true;
  return false;
}

/* Instrumentation is shown the adaptors themselves, so they must be merged as the stages will be.
 * Whether two can be depends on the ops, and so on the dialects. */
static bool merge_adaptors(Planner *planner, MlirOpPassManager manager) {
  for (size_t i = 0; i < braid__manager_size(manager); i++)
    braid__mlir_pass_add_needs(braid__manager_pass(manager, i), planner->needs);
  provide_needs(planner);
  return braid__manager_merge_adaptors(manager, planner->plans->site.context);
}

Plan *braid__plan_root(Plans *plans, BraidPipeline *pipeline, MlirOperation root) {
  Planner planner = begin(plans, (PlanRequest){root, .may_load = true});
  planner.root = root;
  if (adopt(&planner, pipeline) && plans->instrumentor)
    planner.failed = !merge_adaptors(&planner, pipeline->manager);
  plans->root_pipeline = pipeline;
  return finish(&planner, NULL) ? pipeline->plan : NULL;
}

typedef struct LatePlanning {
  Plans *plans;
  BraidPipeline *pipeline;
  PlanRequest request;
  Plan *plan;
} LatePlanning;

static bool plan_late(void *data) {
  LatePlanning *work = data;
  Planner planner = begin(work->plans, work->request);
  adopt(&planner, work->pipeline);
  work->plan = finish(&planner, NULL) ? work->pipeline->plan : NULL;
  return work->plan != NULL;
}

static Initialization *choose_anew(void *data, bool makes_resource) {
  (void)data, (void)makes_resource;
  return braid__initialization_create();
}

static bool is_planned(const Plans *plans, const BraidPipeline *pipeline) {
  return atomic_load_explicit(&pipeline->is_ready, memory_order_acquire) &&
         atomic_load_explicit(&pipeline->owner, memory_order_relaxed) == plans &&
         pipeline != plans->root_pipeline;
}

/* Whichever task comes first plans it. */
static bool plan_undeclared(LatePlanning *work) {
  BraidPipeline *pipeline = work->pipeline;
  Sequence *output = NULL;
  Initialization *of_failure = NULL;
  pthread_mutex_lock(&work->plans->lock);
  if (is_planned(work->plans, pipeline)) {
    work->plan = pipeline->plan;
  } else {
    atomic_store(&pipeline->is_recording, true);
    Initialization *initialization =
        braid__initialization_record(&(Initializer){plan_late, choose_anew, work}, &output);
    *(work->plan ? &pipeline->initialization : &of_failure) = initialization;
    atomic_store(&pipeline->is_recording, false);
  }
  pthread_mutex_unlock(&work->plans->lock);
  if (output)
    braid__sequence_commit(output);
  braid__initialization_offer(of_failure);
  braid__initialization_release(of_failure);
  return work->plan != NULL;
}

Plan *braid__plan_dynamic(Plans *plans, BraidPipeline *pipeline, PlanRequest request) {
  if (BRAID_UNLIKELY(!is_planned(plans, pipeline) || atomic_load(&pipeline->is_recording)) &&
      !plan_undeclared(&(LatePlanning){plans, pipeline, request, NULL}))
    return NULL;
  braid__initialization_offer(pipeline->initialization);
  return pipeline->plan;
}

static Plan *finish_loose(Planner *planner, Plan *plan, Originals originals) {
  plan->originals = originals;
  if (finish(planner, plan))
    return plan;
  braid__plan_destroy(plan);
  return NULL;
}

Plan *braid__plan_manager(Plans *plans, MlirOpPassManager manager, PlanRequest request) {
  Planner planner = begin(plans, request);
  return finish_loose(&planner, translate(&planner, manager), ORIGINALS_WHEN_FREE);
}

Plan *braid__plan_stand_in(Plans *plans, MlirPass stand_in, PlanRequest request) {
  Planner planner = begin(plans, request);
  Plan *plan = BRAID_NEW(Plan);
  add_step(&planner, plan, stand_in);
  return finish_loose(&planner, plan, ORIGINALS_ONLY);
}

void braid_pass_declare(BraidPass *pass, BraidPipeline *pipeline) {
  if (!pass->planner)
    braid__fatal("a pipeline can be declared only from a pass's construct or initialize");
  if (adopt(pass->planner, pipeline))
    BRAID_PUSH(pass->declared, pipeline);
}
