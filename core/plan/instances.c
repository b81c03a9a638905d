/* A plan's pool of pass instances.
 *
 * A pass has state, so an instance runs on one op at a time. It cannot belong to a thread, because
 * a thread that helps at a join may enter the same plan again. Each thread does have a slot where
 * it parks the instances that it used last, so that they stay in its cache and no lock is taken.
 *
 * A pass that is running cannot be cloned. So a plan that runs its originals and clones too keeps a
 * copy of each C++ pass that never runs, and does not run the prototype of a C pass. */
#include "plan/plan.h"

#include "bridge/passes.h"

#include <assert.h>

/* More threads than this share slots. Each slot costs a cache line in every plan. */
enum { MAX_SLOTS = 64 };

static InstanceSlot *own_slot(const Plan *plan) {
  static atomic_uint threads_seen;
  static BRAID_THREAD_LOCAL unsigned thread_number;
  if (BRAID_UNLIKELY(!thread_number))
    thread_number = atomic_fetch_add_explicit(&threads_seen, 1, memory_order_relaxed) + 1;
  return &plan->slots[thread_number % plan->num_slots];
}

void braid__instances_init(Plan *plan, unsigned workers) {
  plan->num_slots = plan->originals == ORIGINALS_NEVER ? BRAID_MIN(workers, MAX_SLOTS) : 1;
  plan->slots = BRAID_NEW_ALIGNED(InstanceSlot, plan->num_slots);
  pthread_mutex_init(&plan->lock, NULL);
}

static bool runs_cpp(const Step *step) {
  return !step->prototype->def && !braid__step_is_stage(step);
}

static BraidPass *instantiate(const Plan *plan, const Step *step, bool is_original) {
  BraidPass *prototype = step->prototype;
  MlirPass original = prototype->view.mlir, mlir = original;
  if (is_original && (plan->originals == ORIGINALS_ONLY || !prototype->def))
    return prototype;
  if (!is_original && (runs_cpp(step) || plan->is_instrumented))
    mlir = braid__mlir_pass_clone(step->unused_copy.ptr ? step->unused_copy : original, original);
  return braid__pass_instantiate(prototype, mlir);
}

static Instances *create(Plan *plan) {
  bool is_original = plan->originals != ORIGINALS_NEVER && !plan->of_originals;
  assert(is_original || plan->originals != ORIGINALS_ONLY);
  Instances *instances =
      braid__allocate(1, sizeof(Instances) + plan->steps.count * sizeof(BraidPass *));
  for (size_t i = 0; i < plan->steps.count; i++)
    instances->of[i] = instantiate(plan, &plan->steps.items[i], is_original);
  if (is_original)
    plan->of_originals = instances;
  return instances;
}

static void destroy(const Plan *plan, Instances *instances) {
  for (size_t i = 0; instances && i < plan->steps.count; i++)
    if (instances->of[i] != plan->steps.items[i].prototype)
      braid__pass_destroy(instances->of[i]);
  free(instances);
}

Instances *braid__instances_check_out(Plan *plan) {
  /* Acquire, and release at check-in: the next user sees what the last left in the passes. */
  Instances *instances =
      atomic_exchange_explicit(&own_slot(plan)->instances, NULL, memory_order_acquire);
  if (BRAID_LIKELY(instances))
    return instances;
  pthread_mutex_lock(&plan->lock);
  if ((instances = plan->idle))
    plan->idle = instances->next;
  else
    instances = create(plan);
  pthread_mutex_unlock(&plan->lock);
  return instances;
}

void braid__instances_check_in(Plan *plan, Instances *instances) {
  Instances *displaced =
      atomic_exchange_explicit(&own_slot(plan)->instances, instances, memory_order_acq_rel);
  if (BRAID_LIKELY(!displaced))
    return;
  pthread_mutex_lock(&plan->lock);
  displaced->next = plan->idle;
  plan->idle = displaced;
  pthread_mutex_unlock(&plan->lock);
}

void braid__instances_discard(Plan *plan, Instances *instances) {
  pthread_mutex_lock(&plan->lock);
  bool are_clones = instances != plan->of_originals;
  if (are_clones)
    destroy(plan, instances);
  pthread_mutex_unlock(&plan->lock);
  if (!are_clones)
    braid__instances_check_in(plan, instances);
}

BraidPass *braid__instances_clone(Plan *plan, const BraidPass *idle) {
  MlirPass original = idle->prototype->view.mlir;
  pthread_mutex_lock(&plan->lock);
  BraidPass *clone = braid__pass_instantiate(
      idle->prototype, idle->def ? original : braid__mlir_pass_clone(idle->view.mlir, original));
  pthread_mutex_unlock(&plan->lock);
  return clone;
}

/* Leaves only the instances of the originals, in the first slot. */
static void destroy_clones(Plan *plan) {
  for (unsigned i = 0; i < plan->num_slots; i++) {
    Instances *parked = atomic_load_explicit(&plan->slots[i].instances, memory_order_relaxed);
    if (parked != plan->of_originals)
      destroy(plan, parked);
    atomic_store_explicit(&plan->slots[i].instances, i == 0 ? plan->of_originals : NULL,
                          memory_order_relaxed);
  }
  for (Instances *instances; (instances = plan->idle);) {
    plan->idle = instances->next;
    if (instances != plan->of_originals)
      destroy(plan, instances);
  }
}

void braid__instances_begin_use(Plan *plan) {
  BRAID_EACH (step, plan->steps)
    if (runs_cpp(step))
      step->unused_copy =
          braid__mlir_pass_clone(step->prototype->view.mlir, step->prototype->view.mlir);
}

void braid__instances_end_use(Plan *plan) {
  destroy_clones(plan);
  BRAID_EACH (step, plan->steps) {
    braid__mlir_pass_destroy(step->unused_copy);
    step->unused_copy = (MlirPass){NULL};
    BRAID_EACH (branch, step->branches)
      braid__instances_end_use(*branch);
  }
}

void braid__instances_destroy(Plan *plan) {
  if (!plan->slots)
    return;
  destroy_clones(plan);
  destroy(plan, plan->of_originals);
  pthread_mutex_destroy(&plan->lock);
  free(plan->slots);
}
