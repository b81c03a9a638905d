/* The known policies: those that are built in, then those that a program or a plugin adds.
 *
 * Those that are added lie in a list that only grows, under a lock. Readers take no lock: a link is
 * released after its registration is complete, and never changes again. */
#include "policies/builtin.h"
#include "support/memory.h"
#include "support/plugin.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

static const BraidPolicy *const builtin[] = {&braid__steal_policy, &braid__fifo_policy,
                                             &braid__static_policy, &braid__serial_policy,
                                             &braid__locality_policy};

typedef struct Registration {
  const BraidPolicy *policy;
  _Atomic(struct Registration *) next;
} Registration;

static Registration head; /* which has only a link */
static Registration *last = &head;
static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER; /* guards `last` */

static const Registration *after(const Registration *registration) {
  return atomic_load_explicit(&registration->next, memory_order_acquire);
}

const BraidPolicy *braid_policy_at(size_t index) {
  if (index < BRAID_COUNT(builtin))
    return builtin[index];
  const Registration *added = after(&head);
  for (index -= BRAID_COUNT(builtin); added && index > 0; index--)
    added = after(added);
  return added ? added->policy : NULL;
}

const BraidPolicy *braid_policy_find(const char *name) {
  const BraidPolicy *policy;
  for (size_t i = 0; (policy = braid_policy_at(i)); i++)
    if (strcmp(policy->name, name) == 0)
      break;
  return policy;
}

static bool is_complete(const BraidPolicy *policy) {
  return policy->name && *policy->name && policy->create && policy->destroy && policy->push &&
         policy->take;
}

static Problem add_under_lock(const BraidPolicy *policy) {
  if (!is_complete(policy))
    return braid__problem("its policy lacks a name or one of the four functions");
  const BraidPolicy *known = braid_policy_find(policy->name);
  if (known == policy)
    return NULL;
  if (known)
    return braid__problem("there is already a policy named '%s'", policy->name);
  Registration *added = BRAID_NEW(Registration);
  added->policy = policy;
  atomic_store_explicit(&last->next, added, memory_order_release);
  last = added;
  return NULL;
}

static Problem add(const BraidPolicy *policy) {
  pthread_mutex_lock(&adding);
  Problem problem = add_under_lock(policy);
  pthread_mutex_unlock(&adding);
  return problem;
}

bool braid_policy_register(const BraidPolicy *policy) {
  Problem problem = add(policy);
  bool is_known = !problem;
  free(problem);
  return is_known;
}

char *braid_policy_load(const char *path) {
  void *entry;
  Problem problem = braid__plugin_load(path, "braid_policy_plugin", "BRAID_POLICY_PLUGIN", &entry);
  return problem ? problem : add(*(const BraidPolicy *const *)entry);
}
