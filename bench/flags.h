/* The command lines of braid-bench and braid-generate: flags of the form --name=value. */
#ifndef BRAID_BENCH_FLAGS_H
#define BRAID_BENCH_FLAGS_H

#include <stdbool.h>

/* Prints an error under the program's name and exits. */
__attribute__((format(printf, 1, 2))) _Noreturn void fail(const char *format, ...);

/* Each returns whether `argument` is the flag `name`, and if so stores its value, or fails. */
bool read_text(const char *argument, const char *name, const char **value);
bool read_number(const char *argument, const char *name, unsigned least, unsigned most,
                 unsigned *value);

/* `choices` ends with null. */
bool read_choice(const char *argument, const char *name, const char *const *choices,
                 unsigned *index);

#endif
