#include "flags.h"

#include "support/text.h"

#include <errno.h>
#include <stdio.h>

void fail(const char *format, ...) {
  Text message = {0};
  va_list arguments;
  va_start(arguments, format);
  braid__text_vprintf(&message, format, arguments);
  va_end(arguments);
  fprintf(stderr, "%s: error: %s\n", program_invocation_short_name, braid__text_string(&message));
  free(message.data);
  exit(EXIT_FAILURE);
}

bool read_text(const char *argument, const char *name, const char **value) {
  size_t length = strcspn(argument, "=");
  if (length != strlen(name) || strncmp(argument, name, length) != 0)
    return false;
  if (!argument[length] || !argument[length + 1])
    fail("%s needs a value, as in %s=VALUE", name, name);
  *value = argument + length + 1;
  return true;
}

bool read_number(const char *argument, const char *name, unsigned least, unsigned most,
                 unsigned *value) {
  const char *text;
  if (!read_text(argument, name, &text))
    return false;
  unsigned long long number = strtoull(text, NULL, 10);
  if (text[strspn(text, "0123456789")] || number < least || number > most)
    fail("%s cannot be '%s'; it takes a number from %u to %u", name, text, least, most);
  *value = (unsigned)number;
  return true;
}

bool read_choice(const char *argument, const char *name, const char *const *choices,
                 unsigned *index) {
  const char *text;
  if (!read_text(argument, name, &text))
    return false;
  for (*index = 0; choices[*index]; ++*index)
    if (strcmp(choices[*index], text) == 0)
      return true;
  Text list = {0};
  for (const char *const *choice = choices; *choice; choice++)
    braid__text_printf(&list, "%s%s", list.length ? "|" : "", *choice);
  fail("%s cannot be '%s'; it takes %s", name, text, braid__text_string(&list));
}
