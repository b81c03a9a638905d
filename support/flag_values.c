/* The readers of flags' values. One that refuses a value leaves the field as it was. */
#include "support/flags.h"
#include "support/string_list.h"

#include <inttypes.h>
#include <limits.h>

Problem braid__flag_refuse(const FlagUse *use, const char *format, ...) {
  Text text = {0};
  braid__text_printf(&text, "%s%s cannot be '%s'; it takes ",
                     use->flag->syntax == FLAG_POSITIONAL ? "the " : braid__flag_dashes(use->name),
                     use->name, use->value);
  va_list arguments;
  va_start(arguments, format);
  braid__text_vprintf(&text, format, arguments);
  va_end(arguments);
  return braid__text_string(&text);
}

Problem braid__read_switch(const FlagUse *use) {
  *(bool *)use->field = strcmp(use->value, "true") == 0;
  return NULL;
}

Problem braid__read_text(const FlagUse *use) {
  if (!*use->value)
    return braid__flag_refuse(use, "a value that is not empty");
  *(const char **)use->field = use->value;
  return NULL;
}

Problem braid__read_word(const FlagUse *use) {
  braid__list_add(use->field, use->value);
  return NULL;
}

Problem braid__read_list(const FlagUse *use) {
  if (!*use->value)
    return braid__flag_refuse(use, "a list that is not empty");
  for (const char *part = use->value;; part++) {
    size_t length = strcspn(part, ",");
    braid__list_add_bytes(use->field, part, length);
    if (!*(part += length))
      return NULL;
  }
}

Problem braid__read_uint64(const FlagUse *use) {
  const Flag *flag = use->flag;
  char *end;
  errno = 0;
  uint64_t number = strtoull(use->value, &end, 10);
  const char *digits = use->value + (*use->value == '+');
  if (*digits < '0' || *digits > '9' || *end || errno || number < flag->least ||
      number > flag->most)
    return braid__flag_refuse(use, "a number from %" PRIu64 " to %" PRIu64, flag->least,
                              flag->most);
  *(uint64_t *)use->field = number;
  return NULL;
}

Problem braid__read_unsigned(const FlagUse *use) {
  assert(use->flag->most <= UINT_MAX);
  uint64_t number = 0;
  Problem problem = braid__read_into(use, braid__read_uint64, &number);
  if (!problem)
    *(unsigned *)use->field = (unsigned)number;
  return problem;
}

Problem braid__read_choice(const FlagUse *use) {
  unsigned index = 0;
  for (const char *word = use->flag->values; *word; index++) {
    size_t length = strcspn(word, "|");
    if (length == strlen(use->value) && memcmp(word, use->value, length) == 0) {
      *(unsigned *)use->field = index;
      return NULL;
    }
    word += length + (word[length] == '|');
  }
  return braid__flag_refuse(use, "%s", use->flag->values);
}

Problem braid__read_either(const FlagUse *use) {
  unsigned index = 0;
  Problem problem = braid__read_into(use, braid__read_choice, &index);
  if (!problem)
    *(bool *)use->field = index == 1;
  return problem;
}
