/* A policy plugin that claims VERSION, with the entry point of version 1. Any later than this
 * Braid's also needs a function that this Braid lacks. */
#define braid_policy_plugin the_current_entry_point
#include "braid/policy.h"
#undef braid_policy_plugin

void *braid_function_of_a_later_release(BraidPolicyHost *host);

static void *create(BraidPolicyHost *host) {
#if VERSION > 1
  return braid_function_of_a_later_release(host);
#else
  return host;
#endif
}

static void destroy(void *state) { (void)state; }

static int push(void *state, unsigned worker, BraidTask *task) {
  (void)state, (void)worker, (void)task;
  return BRAID_ANY_WORKER;
}

static BraidTask *take(void *state, unsigned worker, const BraidGroup *within) {
  (void)state, (void)worker, (void)within;
  return NULL;
}

static const BraidPolicy policy = {
    .name = "versioned", .create = create, .destroy = destroy, .push = push, .take = take};

/* Nothing follows `policy` in version 1. A loader that took the zero for a size would see no name.
 */
const struct {
  int version;
  const BraidPolicy *policy;
  size_t unrelated;
} braid_policy_plugin = {VERSION, &policy, 0};
