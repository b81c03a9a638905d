/* The known policies: those that are built in, then those that a program or a plugin adds. */
#include "policies/builtin.h"
#include "support/plugin.h"

static const BraidPolicy *const builtin[] = {&braid__steal_policy, &braid__fifo_policy,
                                             &braid__static_policy, &braid__serial_policy};

static BRAID_ARRAY(const BraidPolicy *) added;

const BraidPolicy *braid_policy_at(size_t index) {
  if (index < BRAID_COUNT(builtin))
    return builtin[index];
  index -= BRAID_COUNT(builtin);
  return index < added.count ? added.items[index] : NULL;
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

bool braid_policy_register(const BraidPolicy *policy) {
  if (!is_complete(policy))
    return false;
  const BraidPolicy *namesake = braid_policy_find(policy->name);
  if (namesake)
    return namesake == policy;
  BRAID_PUSH(added, policy);
  return true;
}

static char *register_plugin(const BraidPolicyPlugin *plugin) {
  if (!plugin)
    return braid__format("it has no BRAID_POLICY_PLUGIN");
  if (plugin->version != BRAID_POLICY_VERSION)
    return braid__format("it was built for policy version %d, and this Braid has version %d",
                         plugin->version, BRAID_POLICY_VERSION);
  if (!is_complete(plugin->policy))
    return braid__format("its policy lacks a name or one of the four functions");
  if (!braid_policy_register(plugin->policy))
    return braid__format("there is already a policy named '%s'", plugin->policy->name);
  return NULL;
}

char *braid_policy_load(const char *path) {
  void *library;
  char *problem = braid__plugin_open(path, &library);
  return problem ? problem : register_plugin(dlsym(library, "braid_policy_plugin"));
}
