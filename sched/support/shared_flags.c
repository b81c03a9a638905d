#include "support/shared_flags.h"

#include "support/text.h"

char *braid__policy_names(const char *separator) {
  Text names = {0};
  const BraidPolicy *policy;
  for (size_t i = 0; (policy = braid_policy_at(i)); i++)
    if (!strchr(policy->name, '{'))
      braid__text_printf(&names, "%s%s", i ? separator : "", policy->name);
  return braid__text_string(&names);
}

Problem braid__read_policy(const FlagUse *use) {
  if (braid_policy_find(use->value) || strchr(use->value, '{'))
    return braid__problem_in(braid_policy_select(use->value, use->field), "%s%s",
                             braid__flag_dashes(use->name), use->name);
  char *known = braid__policy_names("|");
  Problem problem = braid__flag_refuse(use, "%s", known);
  free(known);
  return problem;
}

Problem braid__load_policy(const FlagUse *use) {
  return braid__problem_in(braid_policy_load(use->value), "cannot load policy '%s'", use->value);
}
