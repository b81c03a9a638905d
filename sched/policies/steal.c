/* Work stealing. A worker runs its own newest task; with none, it takes the oldest task of the
 * nearest worker that has one.
 *
 * Owner and thieves eat a loop from opposite ends, which would leave its middling tasks for last.
 * So every task is traded for the loop's costliest one that has not started. */
#include "policies/builtin.h"
#include "policies/deque.h"
#include "runtime/counting.h"

typedef struct Steal {
  BraidPolicyHost *host;
  unsigned workers;
  Deque deques[];
} Steal;

static void *create(BraidPolicyHost *host) {
  unsigned workers = braid_policy_host_workers(host);
  Steal *steal = braid__allocate_aligned(1, sizeof(Steal) + workers * sizeof(Deque));
  steal->host = host;
  steal->workers = workers;
  return steal;
}

static void destroy(void *state) {
  Steal *steal = state;
  for (unsigned i = 0; i < steal->workers; i++)
    braid__deque_destroy(&steal->deques[i]);
  free(steal);
}

static int push(void *state, unsigned worker, BraidTask *task) {
  Steal *steal = state;
  braid__deque_push(&steal->deques[worker], task);
  if (braid__is_counting())
    braid__count_queue_depth((uint64_t)braid__deque_depth(&steal->deques[worker]));
  return BRAID_ANY_WORKER;
}

__attribute__((noinline)) static BraidTask *search(Steal *steal, unsigned worker,
                                                   const BraidGroup *within) {
  Deque *own = &steal->deques[worker];
  /* If the wanted task lies under others, those are popped first and the host sets them aside. */
  BraidTask *task = braid__deque_holds(own, within) ? braid__deque_pop(own) : NULL;
  if (task || steal->workers == 1)
    return task ? braid__task_trade(task) : NULL;
  const uint16_t *victims = braid_policy_host_victims(steal->host, worker);
  for (unsigned i = 0; !task && i + 1 < steal->workers; i++)
    task = braid__deque_steal(&steal->deques[victims[i]], within);
  braid__count(task ? COUNT_STEALS : COUNT_FAILED_STEALS);
  return task ? braid__task_trade(task) : NULL;
}

/* Most joins find what they have just spawned. */
static BraidTask *take(void *state, unsigned worker, const BraidGroup *within) {
  Steal *steal = state;
  Deque *own = &steal->deques[worker];
  BraidTask *task = braid__deque_ends_in(own, within) ? braid__deque_pop(own) : NULL;
  return BRAID_LIKELY(task) ? braid__task_trade(task) : search(steal, worker, within);
}

const BraidPolicy braid__steal_policy = {
    .name = "steal", .create = create, .destroy = destroy, .push = push, .take = take};
