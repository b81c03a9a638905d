/* One shared queue, first in, first out: how MLIR hands ops to its thread pool. With a single
 * worker it is the serial baseline. */
#include "policies/builtin.h"
#include "policies/queue.h"

static void *create(BraidPolicyHost *host) {
  (void)host;
  TaskQueue *queue = BRAID_NEW_ALIGNED(TaskQueue, 1);
  braid__queue_init(queue);
  return queue;
}

static void destroy(void *queue) {
  braid__queue_destroy(queue);
  free(queue);
}

static int push(void *queue, unsigned worker, BraidTask *task) {
  (void)worker;
  braid__queue_append(queue, task);
  return BRAID_ANY_WORKER;
}

static BraidTask *take(void *queue, unsigned worker, const BraidGroup *within) {
  (void)worker;
  return braid__queue_take(queue, within);
}

const BraidPolicy braid__fifo_policy = {.name = "fifo",
                                        .order = BRAID_ORDER_SOURCE,
                                        .create = create,
                                        .destroy = destroy,
                                        .push = push,
                                        .take = take,
                                        .has_one_lock = true};

const BraidPolicy braid__serial_policy = {.name = "serial",
                                          .order = BRAID_ORDER_SOURCE,
                                          .max_workers = 1,
                                          .create = create,
                                          .destroy = destroy,
                                          .push = push,
                                          .take = take,
                                          .has_one_lock = true};
