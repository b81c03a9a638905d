/* braid-prof as a library. A trace is read once, and any of the program's commands may then explain
 * it. Only libbraid.so has these functions. */
#ifndef BRAID_PROF_H
#define BRAID_PROF_H

#include "braid/version.h"

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct BraidProfile BraidProfile;

/* Reads a trace, or a task graph in WfFormat. Returns null, or the reason for a failure, for
 * free(). After a failure `*profile` is null. Advice names the file, unless it `is_temporary`. */
char *braid_profile_open(const char *path, bool is_temporary, BraidProfile **profile);
void braid_profile_close(BraidProfile *profile);

/* Each text is for free(). The first is null after a failure, and the last otherwise. */
typedef struct BraidExplanation {
  char *output;
  char *warnings; /* a line for each */
  char *problem;
} BraidExplanation;

/* `words` are the command and its options, such as "simulate", "-j8" and "--json", and then null.
 * They name no trace, and ask for neither help nor the version. Any number of threads may call this
 * at once. */
BraidExplanation braid_profile_explain(BraidProfile *const *profiles, size_t count,
                                       const char *const *words);

#ifdef __cplusplus
}
#endif
#endif
