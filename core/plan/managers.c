/* The plans of managers that passes lend, as a C++ pass does by calling runPipeline.
 *
 * Between calls the pass may change its manager, or destroy it and make another at its address. So
 * there is one loan for each address, and its plan is checked whenever it comes into use again:
 *
 *   - The manager must still have the loan's generation, which no new manager has.
 *   - It must hold the same pass objects.
 *
 * While a loan is in use its manager cannot change, and further users only count themselves in.
 * When the last one leaves, every clone goes, so that none outlives the manager or misses a change
 * to its options.
 *
 * A loan's lock is taken before that of the plans, and is not held while a pipeline runs. */
#include "bridge/passes.h"
#include "loop/turns.h"
#include "pass/registry.h"
#include "plan/origin.h"
#include "support/hash.h"

#include <assert.h>

typedef struct Loan {
  /* Constant. */
  ChildEntry by_address, by_generation;
  unsigned generation;

  pthread_mutex_t lock; /* guards the rest, which is constant while there are users */
  unsigned users;
  Plan *plan;
  uint64_t shape;
  bool cannot_initialize;
  Origin *origin; /* null if it can have no twin */
  Once *once;     /* what initializing the passes said and made; may be null */
} Loan;

static const void *key_of(unsigned generation) { return (const void *)(uintptr_t)generation; }

static Loan *loan_of(Plans *plans, MlirOpPassManager manager) {
  /* From the top half, so as not to meet the small numbers that MLIR's pass managers use. */
  static atomic_uint generations;
  Loan *loan = (Loan *)braid__child_map_find(&plans->loans_by_address, manager.ptr);
  if (loan)
    return loan;
  Loan *fresh = BRAID_NEW(Loan);
  unsigned generation = atomic_fetch_add_explicit(&generations, 1, memory_order_relaxed) | 1u << 31;
  *fresh =
      (Loan){{manager.ptr}, {key_of(generation)}, generation, .lock = PTHREAD_MUTEX_INITIALIZER};
  loan = (Loan *)braid__child_map_insert(&plans->loans_by_address, &fresh->by_address);
  if (loan != fresh)
    free(fresh);
  return loan;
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

static bool initialize_cpp_passes(MlirOpPassManager manager, MlirContext context, Pending pending) {
  for (size_t i = 0; i < braid__manager_size(manager); i++) {
    MlirPass pass = braid__manager_pass(manager, i);
    for (size_t j = 0; j < braid__adaptor_size(pass); j++)
      if (!initialize_cpp_passes(braid__adaptor_manager(pass, j), context, pending))
        return false;
    if (braid__stand_in_def(pass) || braid__replacement_for(braid__mlir_pass_name(pass)))
      continue;
    if (pending == PENDING_NONE)
      braid__mlir_pass_mark_initialized(pass);
    else if ((pending == PENDING_ALL || !braid__mlir_pass_is_initialized(pass)) &&
             !braid__mlir_pass_initialize(pass, context))
      return false;
  }
  return true;
}

typedef struct Preparation {
  Plans *plans;
  Loan *loan;
  MlirOpPassManager manager;
  PlanRequest request;
  Pending pending;
  const Strand *waiter; /* whose turn must come before anything is said or made */
  bool is_in_planner;
} Preparation;

static bool initialize(Preparation *work) {
  MlirContext context = work->plans->site.context;
  work->loan->cannot_initialize = !initialize_cpp_passes(work->manager, context, work->pending);
  return !work->loan->cannot_initialize;
}

/* As in MLIR, where a dialect is loaded late the passes are initialized without it. Initializing
 * can take long, so it is done outside the planner, whose lock all tasks share.
 *
 * A refusal is about the target, so it is not remembered, and each call reports it. */
static bool make_plan(void *data) {
  Preparation *work = data;
  if (!braid__manager_merge_adaptors(work->manager, work->plans->site.context))
    return false;
  if (work->request.may_load && !initialize(work))
    return true;
  work->is_in_planner = true;
  Plan *plan = braid__plan_manager(work->plans, work->manager, work->request);
  work->is_in_planner = false;
  if (plan && (work->request.may_load || initialize(work)))
    work->loan->plan = plan;
  else
    braid__plan_destroy(plan);
  return work->loan->plan || work->loan->cannot_initialize;
}

static Once *choose_once(void *data) {
  const Preparation *work = data;
  return braid__origin_once(work->loan->origin,
                            !work->is_in_planner && braid__await_turn(work->waiter));
}

static void forget_plan(Loan *loan) {
  braid__plan_destroy(loan->plan);
  braid__once_release(loan->once);
  loan->plan = NULL;
  loan->once = NULL;
  loan->cannot_initialize = false;
}

/* As in MLIR, a copy of a manager that this run has initialized is not initialized again. */
static Pending pending_in(Plans *plans, const Loan *loan, MlirOpPassManager manager) {
  unsigned generation = braid__manager_generation(manager);
  if (generation == loan->generation)
    return PENDING_NEW;
  return braid__child_map_find(&plans->loans_by_generation, key_of(generation)) ? PENDING_NONE
                                                                                : PENDING_ALL;
}

/* The pass's other tasks may be waiting for the loan's lock. So unless the manager is this task's
 * own, the task waits only for what comes before the pass. */
static void prepare(Preparation *work, Transcript *output) {
  Loan *loan = work->loan;
  const PlanRequest *request = &work->request;
  forget_plan(loan);
  work->pending = pending_in(work->plans, loan, work->manager);
  work->waiter = braid__manager_is_local(work->manager) ? braid__strand() : request->call;
  if (work->pending != PENDING_NEW)
    braid__origin_note_replaced(loan->origin, request->lender);
  loan->origin = braid__origin_create(work->plans, work->manager, request->lender, request->call);
  loan->once = braid__once_record(&(Initialization){make_plan, choose_once, work}, output);
  if (!loan->plan && !loan->cannot_initialize)
    return;
  loan->shape = shape_of(work->manager);
  braid__manager_set_generation(work->manager, loan->generation);
  if (!loan->plan)
    return;
  loan->plan->loan = loan;
  braid__origin_adopt(loan->origin, loan->plan);
  braid__child_map_insert(&work->plans->loans_by_generation, &loan->by_generation);
}

static bool is_current(const Loan *loan, MlirOpPassManager manager) {
  return (loan->plan || loan->cannot_initialize) &&
         braid__manager_generation(manager) == loan->generation && shape_of(manager) == loan->shape;
}

Plan *braid__plan_borrow(Plans *plans, MlirOpPassManager manager, PlanRequest request) {
  Loan *loan = loan_of(plans, manager);
  Transcript output = {0};
  pthread_mutex_lock(&loan->lock);
  if (loan->users == 0 && !is_current(loan, manager))
    prepare(&(Preparation){plans, loan, manager, .request = request}, &output);
  Plan *plan = loan->plan;
  if (plan && loan->users++ == 0)
    braid__instances_begin_loan(plan);
  Once *once = loan->once ? braid__once_retain(loan->once) : NULL;
  pthread_mutex_unlock(&loan->lock);

  braid__transcript_commit(&output);
  braid__once_offer(once);
  braid__once_release(once);
  return plan;
}

void braid__plan_give_back(Plan *plan) {
  Loan *loan = plan->loan;
  if (!loan)
    return;
  pthread_mutex_lock(&loan->lock);
  assert(loan->users > 0);
  if (--loan->users == 0)
    braid__instances_end_loan(plan);
  pthread_mutex_unlock(&loan->lock);
}

static void destroy(ChildEntry *entry, void *data) {
  (void)data;
  Loan *loan = (Loan *)entry;
  assert(loan->users == 0 || ((const Plans *)data)->site.has_crashed);
  forget_plan(loan);
  pthread_mutex_destroy(&loan->lock);
  free(loan);
}

void braid__loans_destroy(Plans *plans) {
  braid__child_map_drain(&plans->loans_by_generation, NULL, NULL);
  braid__child_map_drain(&plans->loans_by_address, destroy, plans);
}
