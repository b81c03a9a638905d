/* A fixed partition. An outermost loop is dealt round the workers like cards, and nothing moves
 * afterwards. Nested tasks stay with the worker that spawned them: dealing those too would leave
 * two joining workers each holding the other's share. */
#include "policies/builtin.h"
#include "policies/queue.h"

typedef struct Static {
  unsigned workers;
  TaskQueue shares[];
} Static;

static void *create(BraidPolicyHost *host) {
  unsigned workers = braid_policy_host_workers(host);
  Static *partition = braid__allocate_aligned(1, sizeof(Static) + workers * sizeof(TaskQueue));
  partition->workers = workers;
  for (unsigned i = 0; i < workers; i++)
    braid__queue_init(&partition->shares[i]);
  return partition;
}

static void destroy(void *state) {
  Static *partition = state;
  for (unsigned i = 0; i < partition->workers; i++)
    braid__queue_destroy(&partition->shares[i]);
  free(partition);
}

static int push(void *state, unsigned worker, BraidTask *task) {
  Static *partition = state;
  /* Only the calling thread deals: worker 0 is not there to take a share from anyone else. */
  if (worker == 0 && braid_task_is_outermost(task))
    worker = (unsigned)(braid_task_rank(task) % partition->workers);
  /* A task spawned alone goes first, so that it cannot be stuck behind one that needs a lock which
   * its joiner holds. */
  if (task->owned_by_loop)
    braid__queue_append(&partition->shares[worker], task);
  else
    braid__queue_prepend(&partition->shares[worker], task);
  return (int)worker;
}

static BraidTask *take(void *state, unsigned worker, const BraidGroup *within) {
  Static *partition = state;
  return braid__queue_take(&partition->shares[worker], within);
}

const BraidPolicy braid__static_policy = {.name = "static",
                                          .order = BRAID_ORDER_SOURCE,
                                          .create = create,
                                          .destroy = destroy,
                                          .push = push,
                                          .take = take};
