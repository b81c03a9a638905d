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
#include "bridge/diagnostics.h"
#include "bridge/passes.h"
#include "pass/registry.h"
#include "plan/plan.h"
#include "strand/once.h"
#include "strand/transcript.h"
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
  BRAID_ARRAY(MlirDiagnostic) diagnostics; /* from initializing the passes */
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

static bool initialize_cpp_passes(MlirOpPassManager manager, MlirContext context) {
  for (size_t i = 0; i < braid__manager_size(manager); i++) {
    MlirPass pass = braid__manager_pass(manager, i);
    for (size_t j = 0; j < braid__adaptor_size(pass); j++)
      if (!initialize_cpp_passes(braid__adaptor_manager(pass, j), context))
        return false;
    if (!braid__stand_in_def(pass) && !braid__replacement_for(braid__mlir_pass_name(pass)) &&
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
} Preparation;

/* As in MLIR, a copy of a manager that this run has initialized is not initialized again; and where
 * a dialect is loaded late, the passes are initialized without it. Initializing can take long, so
 * it is done outside the planner, whose lock all tasks share. */
static void make_plan(void *data, size_t index) {
  (void)index;
  const Preparation *work = data;
  MlirContext context = work->plans->site.context;
  unsigned generation = braid__manager_generation(work->manager);
  bool is_initialized =
      generation != work->loan->generation &&
      braid__child_map_find(&work->plans->loans_by_generation, key_of(generation));
  if (!is_initialized && work->request.may_load &&
      !(is_initialized = initialize_cpp_passes(work->manager, context)))
    return;
  Plan *plan = braid__plan_manager(work->plans, work->manager, work->request);
  if (plan && (is_initialized || initialize_cpp_passes(work->manager, context)))
    work->loan->plan = plan;
  else
    braid__plan_destroy(plan);
}

static void forget_plan(Loan *loan) {
  braid__plan_destroy(loan->plan);
  loan->plan = NULL;
  BRAID_EACH (diagnostic, loan->diagnostics)
    braid__diagnostic_destroy(*diagnostic);
  loan->diagnostics.count = 0;
}

static void keep_diagnostic(MlirDiagnostic diagnostic, void *loan) {
  BRAID_PUSH(((Loan *)loan)->diagnostics, diagnostic);
}

/* Which call plans a manager, and how many copies of it there are, depends on the schedule. So a
 * failure is not remembered, and each call reports it; what a success says is kept for every call
 * to offer, and is shown once. */
static void prepare(Preparation *work, Transcript *output) {
  Loan *loan = work->loan;
  forget_plan(loan);
  Handover handover = {.parent = *braid__strand()};
  braid__handover_collect(&handover);
  braid__handover_run(&handover, output, make_plan, work, 0);
  braid__handover_stop_collecting(&handover);
  if (!loan->plan)
    return;
  braid__transcript_extract_diagnostics(output, keep_diagnostic, loan);
  loan->plan->loan = loan;
  loan->shape = shape_of(work->manager);
  braid__child_map_insert(&work->plans->loans_by_generation, &loan->by_generation);
  braid__manager_set_generation(work->manager, loan->generation);
}

Plan *braid__plan_borrow(Plans *plans, MlirOpPassManager manager, PlanRequest request) {
  Loan *loan = loan_of(plans, manager);
  Transcript output = {0};
  pthread_mutex_lock(&loan->lock);
  if (loan->users == 0 && (!loan->plan || braid__manager_generation(manager) != loan->generation ||
                           shape_of(manager) != loan->shape))
    prepare(&(Preparation){plans, loan, manager, request}, &output);
  Plan *plan = loan->plan;
  if (plan && loan->users++ == 0)
    braid__instances_begin_loan(plan);
  pthread_mutex_unlock(&loan->lock);

  braid__transcript_commit(&output);
  for (size_t i = 0; plan && i < loan->diagnostics.count; i++)
    braid__emit_once(plans->shown, loan->diagnostics.items[i]);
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
  assert(loan->users == 0);
  forget_plan(loan);
  free(loan->diagnostics.items);
  pthread_mutex_destroy(&loan->lock);
  free(loan);
}

void braid__loans_destroy(Plans *plans) {
  braid__child_map_drain(&plans->loans_by_generation, NULL, NULL);
  braid__child_map_drain(&plans->loans_by_address, destroy, NULL);
}
