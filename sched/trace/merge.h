/* Making one trace of those of several processes. */
#ifndef BRAID_TRACE_MERGE_H
#define BRAID_TRACE_MERGE_H

#include "support/problem.h"

#include <stdbool.h>
#include <stddef.h>

/* `write` is as in BraidTraceOptions, and its failure is for the caller to report. */
BRAID_MUST_USE Problem braid__traces_merge(const char *const *paths, size_t count,
                                           bool (*write)(void *data, const char *bytes,
                                                         size_t length),
                                           void *data);

#endif
