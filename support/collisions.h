/* Whether one of the files that a program is about to write would destroy another of its files. */
#ifndef BRAID_SUPPORT_COLLISIONS_H
#define BRAID_SUPPORT_COLLISIONS_H

#include "support/memory.h"
#include "support/problem.h"

typedef enum FileAccess {
  FILE_READ,
  FILE_WRITTEN,       /* it may take turns with others on a stream such as standard output */
  FILE_WRITTEN_ALONE, /* it is of no use with anything else in the same file */
  FILE_DIRECTORY,     /* the program makes it, and writes files under it */
} FileAccess;

typedef struct FileUse {
  const char *what; /* such as "the input" */
  const char *path; /* null or empty if there is none; "-" is standard input or output */
  FileAccess access;

  /* The `what` of a file that has been read in full by the time that this is written, and that it
   * may replace. May be null. */
  const char *may_replace;

  /* For a directory: how many levels under it a file of this name would be written, or 0 if none
   * would. May be null. */
  size_t (*depth_of)(const char *name);
} FileUse;

typedef BRAID_ARRAY(FileUse) FileUses;

/* Compares each file that is written with every other, with standard error, and with the plugins
 * and libraries that are loaded. Changes no file. */
BRAID_MUST_USE Problem braid__find_collision(const FileUse *uses, size_t count);

#endif
