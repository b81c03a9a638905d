/* Keeps an op on the worker that last worked on it, whose cache may still hold it.
 *
 * A task whose subject has a home waits in that worker's queue, and any other in a common one. A
 * worker looks in its own queue, then in the common one, and then steals from the nearest worker.
 * So every task stays within everybody's reach, and no worker idles for the sake of a cache.
 *
 * Homes are hints. They lie in a table of fixed size, in which a subject overwrites any other that
 * has the same place, and are read and written with no order. */
#include "policies/builtin.h"
#include "policies/queue.h"
#include "runtime/counting.h"

/* A place holds the high bits of a subject's hash, above its home. */
enum { HOME_MASK = BRAID_MAX_WORKERS - 1 };
static_assert((BRAID_MAX_WORKERS & HOME_MASK) == 0, "a home must be a bit field");

typedef struct Locality {
  BraidPolicyHost *host;
  unsigned workers;
  uint64_t min_ns;
  size_t num_places;
  _Atomic(uint64_t) *places;
  TaskQueue common, queues[];
} Locality;

enum { MIN_US, PLACES };
static const BraidPolicyOption options[] = {
    /* A task that is shorter has not brought enough into a cache to move its op's home. */
    [MIN_US] = {"min-us", .most = 1e9},
    /* More forget fewer ops, and take eight bytes each. */
    [PLACES] = {"places", .number = 1 << 16, .least = 1, .most = 1 << 28},
    {0},
};

/* A policy that wraps this one may lack its options. */
static double option_value(const BraidPolicyHost *host, const BraidPolicyOption *option) {
  const BraidPolicyOption *chosen = braid_policy_host_option(host, option->name);
  return (chosen ? chosen : option)->number;
}

static void *create(BraidPolicyHost *host) {
  unsigned workers = braid_policy_host_workers(host);
  Locality *self = braid__allocate_aligned(1, sizeof(Locality) + workers * sizeof(TaskQueue));
  self->host = host;
  self->workers = workers;
  self->min_ns = (uint64_t)(1000 * option_value(host, &options[MIN_US]));
  self->num_places = (size_t)option_value(host, &options[PLACES]);
  self->places = braid__allocate(self->num_places, sizeof *self->places);
  braid__queue_init(&self->common);
  for (unsigned i = 0; i < workers; i++)
    braid__queue_init(&self->queues[i]);
  return self;
}

static void destroy(void *state) {
  Locality *self = state;
  braid__queue_destroy(&self->common);
  for (unsigned i = 0; i < self->workers; i++)
    braid__queue_destroy(&self->queues[i]);
  free((void *)self->places);
  free(self);
}

static int push(void *state, unsigned worker, BraidTask *task) {
  (void)worker;
  Locality *self = state;
  uint64_t subject = braid_task_info(task)->subject, hash = braid__mix(subject);
  uint64_t place =
      atomic_load_explicit(&self->places[hash % self->num_places], memory_order_relaxed);
  bool has_home = subject && (place | HOME_MASK) == (hash | HOME_MASK);
  braid__queue_append(has_home ? &self->queues[place & HOME_MASK] : &self->common, task);
  return BRAID_ANY_WORKER;
}

static BraidTask *take(void *state, unsigned worker, const BraidGroup *within) {
  Locality *self = state;
  BraidTask *task = braid__queue_take(&self->queues[worker], within);
  if (task || (task = braid__queue_take(&self->common, within)) || self->workers == 1)
    return task;
  const uint16_t *victims = braid_policy_host_victims(self->host, worker);
  for (unsigned i = 0; !task && i + 1 < self->workers; i++)
    task = braid__queue_take(&self->queues[victims[i]], within);
  braid__count(task ? COUNT_STEALS : COUNT_FAILED_STEALS);
  return task;
}

static void finish(void *state, unsigned worker, const BraidTask *task, uint64_t ns) {
  Locality *self = state;
  uint64_t subject = braid_task_info(task)->subject, hash = braid__mix(subject);
  if (subject && ns >= self->min_ns)
    atomic_store_explicit(&self->places[hash % self->num_places],
                          (hash & ~(uint64_t)HOME_MASK) | worker, memory_order_relaxed);
}

const BraidPolicy braid__locality_policy = {.name = "locality",
                                            .create = create,
                                            .destroy = destroy,
                                            .push = push,
                                            .take = take,
                                            .finish = finish,
                                            .options = options};
