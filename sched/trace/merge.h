/* Making one trace of those of several processes. */
#ifndef BRAID_TRACE_MERGE_H
#define BRAID_TRACE_MERGE_H

#include "braid/trace.h"

/* The parts are files as the recorder wrote them, in the order in which their processes began. One
 * that is cut off, damaged or empty gives what it has. The result is an ordinary trace if there is
 * one part, and else a build's. A failure of the sink is for the caller to report. */
void braid__traces_merge(const char *const *paths, size_t count, const BraidTraceOptions *options);

#endif
