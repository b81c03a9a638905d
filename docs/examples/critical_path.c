/* A policy: critical path first. All workers share one list, and each takes the task that heads the
 * costliest chain of work. */
#include <braid/policy.h>

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct Ready {
  pthread_mutex_t lock;
  BraidTask **tasks; /* by cost, with the next to run last */
  size_t count, capacity;
} Ready;

static void *checked(void *memory) {
  if (!memory)
    abort();
  return memory;
}

static void *create(BraidPolicyHost *host) {
  (void)host;
  Ready *ready = checked(calloc(1, sizeof(Ready)));
  pthread_mutex_init(&ready->lock, NULL);
  return ready;
}

static void destroy(void *state) {
  Ready *ready = state;
  pthread_mutex_destroy(&ready->lock);
  free(ready->tasks);
  free(ready);
}

static int push(void *state, unsigned worker, BraidTask *task) {
  (void)worker;
  Ready *ready = state;
  pthread_mutex_lock(&ready->lock);
  if (ready->count == ready->capacity) {
    ready->capacity = 2 * ready->capacity + 64;
    ready->tasks = checked(realloc(ready->tasks, ready->capacity * sizeof(BraidTask *)));
  }
  size_t place = 0;
  while (place < ready->count && braid_task_cost(ready->tasks[place]) < braid_task_cost(task))
    place++;
  BraidTask **slot = &ready->tasks[place];
  memmove(slot + 1, slot, (ready->count++ - place) * sizeof *slot);
  *slot = task;
  pthread_mutex_unlock(&ready->lock);
  return BRAID_ANY_WORKER;
}

static BraidTask *take(void *state, unsigned worker, const BraidGroup *within) {
  (void)worker;
  Ready *ready = state;
  BraidTask *task = NULL;
  pthread_mutex_lock(&ready->lock);
  for (size_t place = ready->count; !task && place-- > 0;) {
    BraidTask **slot = &ready->tasks[place];
    if (braid_task_is_within(*slot, within)) {
      task = *slot;
      memmove(slot, slot + 1, (--ready->count - place) * sizeof *slot);
    }
  }
  pthread_mutex_unlock(&ready->lock);
  return task;
}

static const BraidPolicy critical_path = {.name = "critical-path",
                                          .create = create,
                                          .destroy = destroy,
                                          .push = push,
                                          .take = take,
                                          .has_one_lock = true};

BRAID_POLICY_PLUGIN(critical_path);
