/* A plan's pool of pass instances.
 *
 * A pass has state, so an instance runs on one op at a time. It cannot belong to a thread, because
 * a thread that helps at a join may enter the same plan again. Each thread does have a slot where
 * it parks the instances that it used last, so that they stay in its cache and no lock is taken. */
#include "plan/plan.h"

#include "pass/pass.h"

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
  plan->num_slots = plan->runs_prototypes ? 1 : BRAID_MIN(workers, MAX_SLOTS);
  plan->slots = BRAID_NEW_ALIGNED(InstanceSlot, plan->num_slots);
  pthread_mutex_init(&plan->lock, NULL);
}

static Instances *create(const Plan *plan) {
  Instances *instances =
      braid__allocate(1, sizeof(Instances) + plan->steps.count * sizeof(union Instance));
  union Instance *next = instances->of;
  BRAID_EACH (step, plan->steps) {
    if (step->c_pass)
      next->c_pass = plan->runs_prototypes ? step->c_pass : braid__pass_clone(step->c_pass);
    else if (!braid__step_is_stage(step))
      next->pass = plan->runs_prototypes ? step->pass : braid__mlir_pass_clone(step->pass);
    next++;
  }
  return instances;
}

static void destroy(const Plan *plan, Instances *instances) {
  for (size_t i = 0; instances && !plan->runs_prototypes && i < plan->steps.count; i++) {
    if (plan->steps.items[i].c_pass)
      braid__pass_destroy(instances->of[i].c_pass);
    else
      braid__mlir_pass_destroy(instances->of[i].pass);
  }
  free(instances);
}

Instances *braid__instances_check_out(Plan *plan) {
  /* Acquire, and release at check-in: the next user sees what the last left in the passes. */
  Instances *instances =
      atomic_exchange_explicit(&own_slot(plan)->instances, NULL, memory_order_acquire);
  if (BRAID_LIKELY(instances))
    return instances;
  pthread_mutex_lock(&plan->lock);
  if ((instances = plan->spares))
    plan->spares = instances->next;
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
  displaced->next = plan->spares;
  plan->spares = displaced;
  pthread_mutex_unlock(&plan->lock);
}

void braid__instances_destroy(Plan *plan) {
  if (!plan->slots)
    return;
  for (unsigned i = 0; i < plan->num_slots; i++)
    destroy(plan, atomic_load_explicit(&plan->slots[i].instances, memory_order_relaxed));
  for (Instances *instances; (instances = plan->spares); destroy(plan, instances))
    plan->spares = instances->next;
  pthread_mutex_destroy(&plan->lock);
  free(plan->slots);
}
