/* Braid's own flags, and those of MLIR's pass manager, whose work Braid does itself. The rest of
 * mlir-opt's flags are registered by MLIR. */
#ifndef BRAID_DRIVER_FLAGS_H
#define BRAID_DRIVER_FLAGS_H

#include "options.h"

typedef struct Flag {
  const char *name;
  FlagSyntax syntax;
  /* Returns null, or what the flag takes instead of `value`. */
  const char *(*set)(const struct Flag *flag, void *field, const char *value);
  size_t offset;      /* of its field in Options */
  const char *values; /* a placeholder, or the choices with "|" between them */
  const char *help;   /* null keeps the flag off the help screen */
} Flag;

/* Ended by one with no name. */
extern const Flag braid__flags[];

/* Returns null, or a message for free(). `value` must outlive the options. */
char *braid__flag_apply(const Flag *flag, Options *options, const char *value);

/* Finds `value` among `choices`, which have "|" between them. Returns null, or else the choices. */
const char *braid__choose(const char *choices, const char *value, unsigned *index);

/* Prints the flag's line of a help screen. */
void braid__flag_print(const Flag *flag);

#endif
