/* The critical path: the longest chain of work in which each part waits for the one before. */
#ifndef BRAID_PROF_CRITICAL_PATH_H
#define BRAID_PROF_CRITICAL_PATH_H

#include "model/profile.h"

/* Divisible work is not cut finer than this, which is about what waking a worker takes. */
enum { MIN_GRAIN_NS = 50000 };

/* Sets `path_ns` and `critical_ns` throughout the tree. */
void critical_path_mark(Profile *profile);

/* The tasks of a shared group draw items from one counter, so the trace does not show the items,
 * and their work counts as divisible. Returns the longest part that is known not to be. */
uint64_t shared_group_grain(const Span *join);

#endif
