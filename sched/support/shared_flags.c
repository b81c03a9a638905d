#include "support/shared_flags.h"

#include "support/text.h"

Problem braid__read_policy(const FlagUse *use) {
  const BraidPolicy *policy = braid_policy_find(use->value);
  if (policy || strchr(use->value, '{'))
    return braid__problem_in(braid_policy_select(use->value, use->field), "%s%s",
                             braid__flag_dashes(use->name), use->name);
  Text known = {0};
  for (size_t i = 0; (policy = braid_policy_at(i)); i++)
    braid__text_printf(&known, "%s%s", i ? "|" : "", policy->name);
  Problem problem = braid__flag_refuse(use, "%s", braid__text_string(&known));
  free(known.data);
  return problem;
}

Problem braid__load_policy(const FlagUse *use) {
  return braid__problem_in(braid_policy_load(use->value), "cannot load policy '%s'", use->value);
}
