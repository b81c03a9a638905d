/* How an attached process gets its flags. Reading them needs no MLIR. */
#ifndef BRAID_DRIVER_ATTACH_ENVIRONMENT_H
#define BRAID_DRIVER_ATTACH_ENVIRONMENT_H

#include "attach/session.h"
#include "braid/uniquer.h"
#include "flags/scheduling.h"

#define BRAID_FLAGS_VARIABLE "BRAID_FLAGS"

typedef struct AttachOptions {
  Settings settings;
  BraidUniquer uniquer;
  bool keeps_allocator;
} AttachOptions;

/* Returns the table of flags, for free(). */
Flag *braid__attach_flags(void);

/* Reads the variable, whose words are as a shell splits them, and each of the form --name,
 * --name=value or -jN. The options point into memory that is never freed. */
BRAID_MUST_USE Problem braid__read_attach_flags(AttachOptions *options);

#endif
