/* How Braid's own code fails.
 *
 * A function that can fail returns a Problem, and prints nothing. Whoever gets one returns it or
 * reports it, and only a program's top level reports or exits. There are three other cases:
 *
 *   - A thin layer over system calls returns 0 or an errno value, since a signal handler may use it
 *     and cannot allocate. Its caller knows what the file is for, and makes the Problem.
 *   - Work on IR emits a diagnostic at the place to blame, and returns false or null.
 *   - A broken invariant is an `assert`, or braid__fatal if a release build must catch it too.
 *
 * Public functions fail as their headers say. */
#ifndef BRAID_SUPPORT_PROBLEM_H
#define BRAID_SUPPORT_PROBLEM_H

#include <errno.h>
#include <stdbool.h>

/* Null for success. Otherwise a message for free(), with no capital and no full stop. */
typedef char *Problem;

#define BRAID_MUST_USE __attribute__((warn_unused_result))

BRAID_MUST_USE __attribute__((format(printf, 1, 2),
                              returns_nonnull)) Problem braid__problem(const char *format, ...);

/* Returns null if `cause` is null. Otherwise frees it, and returns "CONTEXT: CAUSE". */
BRAID_MUST_USE __attribute__((format(printf, 2, 3))) Problem braid__problem_in(Problem cause,
                                                                               const char *format,
                                                                               ...);

/* Prints any problem as an error of the program, and frees it. Returns whether there was none. */
bool braid__report(Problem problem);

/* Reports any problem, and then exits with status 1. */
void braid__exit_on(Problem problem);

/* What messages call the program. The C library keeps it, so every copy of this code agrees. */
static inline const char *braid__program_name(void) { return program_invocation_short_name; }

static inline void braid__name_program(const char *name) {
  program_invocation_short_name = (char *)name;
}

#endif
