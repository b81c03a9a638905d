#include "policies/queue.h"

#include "runtime/counting.h"

void braid__queue_init(TaskQueue *queue) {
  atomic_init(&queue->length, 0);
  pthread_mutex_init(&queue->lock, NULL);
  queue->head = NULL;
  queue->tail = &queue->head;
}

void braid__queue_destroy(TaskQueue *queue) { pthread_mutex_destroy(&queue->lock); }

static void insert(TaskQueue *queue, BraidTask *task, bool at_head) {
  braid__lock_counting(&queue->lock, COUNT_QUEUE_WAITS);
  BraidTask **link = at_head ? &queue->head : queue->tail;
  task->next = *link;
  *link = task;
  if (!task->next)
    queue->tail = &task->next;
  size_t depth = atomic_fetch_add(&queue->length, 1) + 1;
  pthread_mutex_unlock(&queue->lock);
  if (braid__is_counting())
    braid__count_queue_depth(depth);
}

void braid__queue_append(TaskQueue *queue, BraidTask *task) { insert(queue, task, false); }

void braid__queue_prepend(TaskQueue *queue, BraidTask *task) { insert(queue, task, true); }

BraidTask *braid__queue_take(TaskQueue *queue, const BraidGroup *within) {
  if (atomic_load(&queue->length) == 0)
    return NULL;
  braid__lock_counting(&queue->lock, COUNT_QUEUE_WAITS);
  BraidTask **link = &queue->head;
  const BraidGroup *rejected = NULL;
  while (*link && ((*link)->group == rejected || !braid_task_is_within(*link, within))) {
    rejected = (*link)->group;
    link = &(*link)->next;
  }
  BraidTask *task = *link;
  if (task) {
    *link = task->next;
    if (!task->next)
      queue->tail = link;
    atomic_fetch_sub(&queue->length, 1);
  }
  pthread_mutex_unlock(&queue->lock);
  return task;
}
