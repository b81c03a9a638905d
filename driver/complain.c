#include "complain.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

const char *braid__program_name = "braid";

static void print(const char *format, va_list arguments) {
  fprintf(stderr, "%s: error: ", braid__program_name);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
}

void braid__complain(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print(format, arguments);
  va_end(arguments);
}

void braid__give_up(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print(format, arguments);
  va_end(arguments);
  exit(EXIT_FAILURE);
}
