/* Child processes and scratch directories. Neither outlives this process if it runs its cleanups.
 */
#ifndef BRAID_SUPPORT_PROCESS_H
#define BRAID_SUPPORT_PROCESS_H

#include "support/cleanup.h"

/* Zero is no directory. It must not move while there is one. */
typedef struct Scratch {
  char *path;
  Cleanup cleanup;
} Scratch;

/* TMPDIR, or the system's default. */
const char *braid__scratch_parent(void);

/* Returns 0 or an errno value. */
int braid__scratch_make(Scratch *scratch);
void braid__scratch_remove(Scratch *scratch);

/* Runs a program, given by path or found on PATH, with no input and all its output in the file
 * `log`. Returns 0 and its wait status, or an errno value. */
int braid__process_run(const char *const *arguments, const char *log, int *status);

#endif
