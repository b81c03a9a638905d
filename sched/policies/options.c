/* A policy with options: a copy that has its own table, and is registered under its whole text. */
#include "braid/policy.h"

#include "support/problem.h"
#include "support/text.h"

static const char blanks[] = " \t\r\n";

static Problem refuse_name(const BraidPolicy *policy, const char *name) {
  Text known = {0};
  for (const BraidPolicyOption *option = policy->options; option && option->name; option++)
    braid__text_printf(&known, "%s%s", known.length ? ", " : "", option->name);
  Problem problem = braid__problem("policy '%s' has no option '%s'; it has %s", policy->name, name,
                                   known.length ? known.data : "none");
  free(known.data);
  return problem;
}

/* The list leaves out the policies that only set another's options. */
static Problem refuse_policy(const char *name) {
  Text known = {0};
  const BraidPolicy *policy;
  for (size_t i = 0; (policy = braid_policy_at(i)); i++)
    if (!strchr(policy->name, '{'))
      braid__text_printf(&known, "%s%s", i ? ", " : "", policy->name);
  Problem problem = braid__problem("there is no policy named '%s'; there are %s", name, known.data);
  free(known.data);
  return problem;
}

/* `setting` is NAME=VALUE. It is cut in two, and a text's value points into it. */
static Problem set(const BraidPolicy *policy, BraidPolicyOption *option, char *setting) {
  char *value = strchr(setting, '=');
  if (value)
    *value++ = '\0';
  while (option->name && strcmp(option->name, setting) != 0)
    option++;
  if (!option->name)
    return refuse_name(policy, setting);
  if (!value)
    return braid__problem("option '%s' needs a value, as in %s=VALUE", setting, setting);
  if (option->text) {
    option->text = value;
    return NULL;
  }
  char *end;
  option->number = strtod(value, &end);
  if (end > value && !*end && option->number >= option->least && option->number <= option->most)
    return NULL;
  return braid__problem("option '%s' cannot be '%s'; it takes a number from %.15g to %.15g",
                        setting, value, option->least, option->most);
}

typedef struct Variant {
  BraidPolicy policy;
  char *name, *settings;
  BraidPolicyOption options[];
} Variant;

static Variant *copy(const BraidPolicy *policy, const char *text, const char *settings) {
  size_t count = 0;
  while (policy->options && policy->options[count].name)
    count++;
  Variant *variant = braid__allocate(1, sizeof(Variant) + (count + 1) * sizeof(BraidPolicyOption));
  for (size_t i = 0; i < count; i++)
    variant->options[i] = policy->options[i];
  variant->settings = braid__copy_string(settings, strlen(settings) - strlen("}"));
  variant->policy = *policy;
  variant->policy.name = variant->name = braid__copy_string(text, strlen(text));
  variant->policy.options = variant->options;
  return variant;
}

static Problem add_variant(const BraidPolicy *policy, const char *text, const char *settings) {
  Variant *variant = copy(policy, text, settings);
  Problem problem = NULL;
  for (char *rest, *setting = strtok_r(variant->settings, blanks, &rest); setting && !problem;
       setting = strtok_r(NULL, blanks, &rest))
    problem = set(policy, variant->options, setting);
  if (!problem && braid_policy_register(&variant->policy))
    return NULL;
  free(variant->name);
  free(variant->settings);
  free(variant);
  return problem;
}

char *braid_policy_select(const char *text, const BraidPolicy **policy) {
  if ((*policy = braid_policy_find(text)))
    return NULL;
  size_t length = strcspn(text, "{");
  char *name = braid__copy_string(text, length);
  const BraidPolicy *plain = braid_policy_find(name);
  Problem problem = NULL;
  if (!plain)
    problem = refuse_policy(name);
  else if (text[strlen(text) - 1] != '}')
    problem = braid__problem("the options of '%s' must end with '}'", name);
  else
    problem = add_variant(plain, text, text + length + 1);
  free(name);
  *policy = braid_policy_find(text);
  return problem;
}
