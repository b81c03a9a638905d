#include "support/problem.h"

#include "support/text.h"

#include <stdio.h>

Problem braid__problem(const char *format, ...) {
  Text text = {0};
  va_list arguments;
  va_start(arguments, format);
  braid__text_vprintf(&text, format, arguments);
  va_end(arguments);
  return braid__text_string(&text);
}

Problem braid__problem_in(Problem cause, const char *format, ...) {
  if (!cause)
    return NULL;
  Text text = {0};
  va_list arguments;
  va_start(arguments, format);
  braid__text_vprintf(&text, format, arguments);
  va_end(arguments);
  braid__text_printf(&text, ": %s", cause);
  free(cause);
  return braid__text_string(&text);
}

bool braid__report(Problem problem) {
  if (!problem)
    return true;
  fprintf(stderr, "%s: error: %s\n", braid__program_name(), problem);
  free(problem);
  return false;
}

void braid__exit_on(Problem problem) {
  if (!braid__report(problem))
    exit(EXIT_FAILURE);
}
