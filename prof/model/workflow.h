/* Reading a task graph in WfCommons' WfFormat, as if it were the trace of a run on one worker. */
#ifndef BRAID_PROF_WORKFLOW_H
#define BRAID_PROF_WORKFLOW_H

#include "trace/reader.h"

/* The run is one loop, with the graph's edges. Each task has a pass of its name, and its time as
 * its cost. The visitor gets spans, edges and facts. */
BRAID_MUST_USE Problem workflow_read(const char *path, const TraceVisitor *visitor);

#endif
