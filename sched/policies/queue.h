/* A locked list of tasks, from which a joining worker takes the first that it may run.
 * Any thread may call any function but init and destroy. */
#ifndef BRAID_POLICIES_QUEUE_H
#define BRAID_POLICIES_QUEUE_H

#include "runtime/task.h"

#include <pthread.h>

typedef struct TaskQueue {
  /* Sequentially consistent, so that an empty queue can be passed over without the lock and yet no
   * wake-up is lost. */
  _Alignas(BRAID_CACHE_LINE) atomic_size_t length;
  pthread_mutex_t lock;
  BraidTask *head;
  BraidTask **tail; /* the null link at the end */
} TaskQueue;

void braid__queue_init(TaskQueue *queue);
void braid__queue_destroy(TaskQueue *queue);
void braid__queue_append(TaskQueue *queue, BraidTask *task);
void braid__queue_prepend(TaskQueue *queue, BraidTask *task);
BraidTask *braid__queue_take(TaskQueue *queue, const BraidGroup *within);

#endif
