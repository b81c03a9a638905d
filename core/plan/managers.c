/* The plans of managers that passes run, as a C++ pass does by calling runPipeline.
 *
 * Between calls the pass may change its manager, or destroy it and make another at its address. So
 * there is one entry for each address, and its plan is checked whenever it comes into use again:
 *
 *   - The manager must still have the entry's generation, which no new manager has.
 *   - It must hold the same pass objects.
 *
 * While a plan is in use its manager cannot change, and further users only count themselves in.
 * When the last one leaves, every clone goes, so that none outlives the manager or misses a change
 * to its options.
 *
 * The first task to come prepares the plan, and the others wait for it. If that makes a resource,
 * all of them wait for their turns, and the resource is made at the first of those. */
#include "bridge/passes.h"
#include "loop/turns.h"
#include "pass/registry.h"
#include "plan/origin.h"
#include "support/hash.h"

#include <assert.h>

typedef struct ManagerPlan {
  /* Constant. */
  ChildEntry by_address, by_generation;
  unsigned generation;

  atomic_bool has_turn; /* the turn of some task that is waiting for the plan has come */

  pthread_mutex_t lock; /* guards the next four */
  pthread_cond_t changed;
  unsigned users;
  bool is_being_prepared, wants_turn;

  /* Written by the task that prepares it. */
  Plan *plan;
  uint64_t shape;
  bool has_failed;                /* a pass's `initialize` has */
  Origin *origin;                 /* null if it can have no replica */
  Initialization *initialization; /* null if that said and made nothing */
} ManagerPlan;

static const void *key_of(unsigned generation) { return (const void *)(uintptr_t)generation; }

static ManagerPlan *entry_for(Plans *plans, MlirOpPassManager manager) {
  /* From the top half, so as not to meet the small numbers that MLIR's pass managers use. */
  static atomic_uint generations;
  ManagerPlan *entry =
      (ManagerPlan *)braid__child_map_find(&plans->managers_by_address, manager.ptr);
  if (entry)
    return entry;
  ManagerPlan *fresh = BRAID_NEW(ManagerPlan);
  unsigned generation = atomic_fetch_add_explicit(&generations, 1, memory_order_relaxed) | 1u << 31;
  *fresh = (ManagerPlan){{manager.ptr},
                         {key_of(generation)},
                         generation,
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .changed = PTHREAD_COND_INITIALIZER};
  entry = (ManagerPlan *)braid__child_map_insert(&plans->managers_by_address, &fresh->by_address);
  if (entry != fresh)
    free(fresh);
  return entry;
}

static uint64_t shape_of(MlirOpPassManager manager) {
  MlirStringRef anchor = braid__manager_anchor(manager);
  uint64_t shape = braid__hash_bytes(anchor.data, anchor.length);
  for (size_t i = 0; i < braid__manager_size(manager); i++) {
    MlirPass pass = braid__manager_pass(manager, i);
    shape = braid__mix(shape ^ (uintptr_t)pass.ptr);
    shape = braid__mix(shape ^ (uintptr_t)braid__mlir_pass_class(pass));
    for (size_t j = 0; j < braid__adaptor_size(pass); j++)
      shape = braid__mix(shape ^ shape_of(braid__adaptor_manager(pass, j)));
  }
  return shape;
}

/* Which of a manager's C++ passes are yet to be initialized. */
typedef enum Pending { PENDING_NONE, PENDING_NEW, PENDING_ALL } Pending;

typedef struct Preparation {
  Plans *plans;
  ManagerPlan *entry;
  MlirOpPassManager manager;
  PlanRequest request;
  const Strand *strand;
  Pending pending;
  bool is_in_planner;
} Preparation;

static void initialize_pass(void *pass) {
  braid__mlir_pass_initialize((MlirPass){pass}, braid__strand()->context);
}

/* After a failure MLIR leaves the later passes as they are, and crashes in any that needs its
 * `initialize`. Here they get it, in silence. */
static void initialize_cpp_passes(Preparation *work, MlirOpPassManager manager) {
  for (size_t i = 0; i < braid__manager_size(manager); i++) {
    MlirPass pass = braid__manager_pass(manager, i);
    for (size_t j = 0; j < braid__adaptor_size(pass); j++)
      initialize_cpp_passes(work, braid__adaptor_manager(pass, j));
    if (braid__stand_in_def(pass) || braid__replacement_for(braid__mlir_pass_name(pass)))
      continue;
    if (work->pending == PENDING_NONE ||
        (work->pending == PENDING_NEW && braid__mlir_pass_is_initialized(pass))) {
      braid__mlir_pass_mark_initialized(pass);
    } else if (!work->entry->has_failed) {
      work->entry->has_failed = !braid__mlir_pass_initialize(pass, work->plans->site.context);
    } else {
      Sequence *output = braid__run_held(*braid__strand(), initialize_pass, pass.ptr);
      braid__sequence_cut(output, 0);
      braid__sequence_commit(output);
    }
  }
}

/* As in MLIR, where a dialect is loaded late the passes are initialized without it. Initializing
 * can take long, so it is done outside the planner, whose lock all tasks share.
 *
 * A refusal is about the target, so it is not remembered, and each call reports it. */
static bool make_plan(void *data) {
  Preparation *work = data;
  if (!braid__manager_merge_adaptors(work->manager, work->plans->site.context))
    return false;
  if (work->request.may_load)
    initialize_cpp_passes(work, work->manager);
  work->is_in_planner = true;
  work->entry->plan = braid__plan_manager(work->plans, work->manager, work->request);
  work->is_in_planner = false;
  if (work->entry->plan && !work->request.may_load)
    initialize_cpp_passes(work, work->manager);
  return work->entry->plan != NULL;
}

/* The caller holds the lock, which this lets go of meanwhile. */
static void await_first_turn(ManagerPlan *entry, const Strand *strand) {
  pthread_mutex_unlock(&entry->lock);
  braid__await_turn(strand, &entry->has_turn);
  atomic_store(&entry->has_turn, true);
  pthread_mutex_lock(&entry->lock);
}

/* A resource needs the turn of the task. Finding replicas needs only that of the pass's call. */
static Initialization *choose(void *data, bool makes_resource) {
  const Preparation *work = data;
  ManagerPlan *entry = work->entry;
  bool is_named_now = makes_resource && !work->strand->runner->skips_turns;
  if (!work->is_in_planner && (is_named_now || entry->origin)) {
    pthread_mutex_lock(&entry->lock);
    entry->wants_turn = true;
    pthread_cond_broadcast(&entry->changed);
    await_first_turn(entry, is_named_now ? work->strand : work->request.call);
    entry->wants_turn = false;
    pthread_mutex_unlock(&entry->lock);
  }
  /* This only looks, since the wait has been called off. */
  bool follows_earlier_calls =
      atomic_load(&entry->has_turn) && braid__await_turn(work->request.call, &entry->has_turn);
  return braid__origin_initialization(entry->origin, follows_earlier_calls);
}

static void forget_plan(ManagerPlan *entry) {
  braid__plan_destroy(entry->plan);
  braid__initialization_release(entry->initialization);
  entry->plan = NULL;
  entry->initialization = NULL;
  entry->has_failed = false;
  atomic_store(&entry->has_turn, false);
}

/* As in MLIR, a copy of a manager that this run has initialized is not initialized again. */
static Pending pending_in(Plans *plans, const ManagerPlan *entry, MlirOpPassManager manager) {
  unsigned generation = braid__manager_generation(manager);
  if (generation == entry->generation)
    return PENDING_NEW;
  return braid__child_map_find(&plans->managers_by_generation, key_of(generation)) ? PENDING_NONE
                                                                                   : PENDING_ALL;
}

/* Returns the output that is the calling task's own. */
static Sequence *prepare(Preparation *work) {
  ManagerPlan *entry = work->entry;
  const PlanRequest *request = &work->request;
  Sequence *output;
  forget_plan(entry);
  work->pending = pending_in(work->plans, entry, work->manager);
  if (work->pending != PENDING_NEW)
    braid__origin_note_replaced(entry->origin, request->caller);
  entry->origin = braid__origin_create(work->plans, work->manager, request->caller, request->call);
  entry->initialization =
      braid__initialization_record(&(Initializer){make_plan, choose, work}, &output);
  if (!entry->plan)
    return output;
  if (entry->has_failed && !entry->initialization)
    entry->initialization = choose(work, false);
  entry->shape = shape_of(work->manager);
  braid__manager_set_generation(work->manager, entry->generation);
  entry->plan->borrowed = entry;
  braid__origin_adopt(entry->origin, entry->plan);
  braid__child_map_insert(&work->plans->managers_by_generation, &entry->by_generation);
  return output;
}

static bool is_current(const ManagerPlan *entry, MlirOpPassManager manager) {
  return entry->plan && braid__manager_generation(manager) == entry->generation &&
         shape_of(manager) == entry->shape;
}

Plan *braid__plan_borrow(Plans *plans, MlirOpPassManager manager, PlanRequest request) {
  ManagerPlan *entry = entry_for(plans, manager);
  Sequence *output = NULL;
  pthread_mutex_lock(&entry->lock);
  while (entry->is_being_prepared) {
    if (entry->wants_turn && !atomic_load(&entry->has_turn))
      await_first_turn(entry, braid__strand());
    else
      pthread_cond_wait(&entry->changed, &entry->lock);
  }
  if (entry->users == 0 && !is_current(entry, manager)) {
    entry->is_being_prepared = true;
    pthread_mutex_unlock(&entry->lock);
    output = prepare(&(Preparation){plans, entry, manager, request, .strand = braid__strand()});
    pthread_mutex_lock(&entry->lock);
    entry->is_being_prepared = false;
    pthread_cond_broadcast(&entry->changed);
  }
  Plan *plan = entry->plan;
  if (plan && entry->users++ == 0)
    braid__instances_begin_use(plan);
  Initialization *initialization = braid__initialization_retain(entry->initialization);
  pthread_mutex_unlock(&entry->lock);

  if (output)
    braid__sequence_commit(output);
  braid__initialization_offer(initialization);
  if (plan && entry->has_failed && braid__initialization_fails_call(initialization)) {
    braid__plan_give_back(plan);
    plan = NULL;
  }
  braid__initialization_release(initialization);
  return plan;
}

void braid__plan_give_back(Plan *plan) {
  ManagerPlan *entry = plan->borrowed;
  if (!entry)
    return;
  pthread_mutex_lock(&entry->lock);
  assert(entry->users > 0);
  if (--entry->users == 0)
    braid__instances_end_use(plan);
  pthread_mutex_unlock(&entry->lock);
}

static void destroy(ChildEntry *by_address, void *plans) {
  (void)plans;
  ManagerPlan *entry = (ManagerPlan *)by_address;
  assert(entry->users == 0 || ((const Plans *)plans)->site.has_crashed);
  forget_plan(entry);
  pthread_cond_destroy(&entry->changed);
  pthread_mutex_destroy(&entry->lock);
  free(entry);
}

void braid__manager_plans_destroy(Plans *plans) {
  braid__child_map_drain(&plans->managers_by_generation, NULL, NULL);
  braid__child_map_drain(&plans->managers_by_address, destroy, plans);
}
