#include "policies/builtin.h"
#include "support/memory.h"

#include <string.h>

static const BraidPolicy *const policies[] = {&braid__steal_policy, &braid__fifo_policy,
                                              &braid__static_policy, &braid__serial_policy};

const BraidPolicy *braid_policy_at(size_t index) {
  return index < BRAID_COUNT(policies) ? policies[index] : NULL;
}

const BraidPolicy *braid_policy_find(const char *name) {
  const BraidPolicy *policy;
  for (size_t i = 0; (policy = braid_policy_at(i)); i++)
    if (strcmp(policy->name, name) == 0)
      break;
  return policy;
}
