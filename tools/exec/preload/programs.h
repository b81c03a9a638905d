/* Starting a program in a session. These allocate nothing, so a child of vfork may call them. */
#ifndef BRAID_EXEC_PRELOAD_PROGRAMS_H
#define BRAID_EXEC_PRELOAD_PROGRAMS_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

/* A smaller program or library has no MLIR linked into it. */
enum { MIN_MLIR_BYTES = 1 << 20 };

/* Tells the session of a file that may hold an MLIR to which Braid is not attached. */
void report_binary(const char *session, const char *path);

/* Calls `start` with the environment that the program should get: `environment`, or a copy that
 * also preloads the session's allocator. With `searches`, a name with no slash is looked up in
 * PATH. */
int start_program(const char *session, const char *program, bool searches, char *const *environment,
                  int (*start)(char *const *environment, void *data), void *data);

/* In a program that has started: keeps its allocator from its children. */
void stop_preloading_allocator(const char *session);

#endif
