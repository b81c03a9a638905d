/* What a run records in a trace. */
#ifndef BRAID_EXEC_TRACING_H
#define BRAID_EXEC_TRACING_H

#include "scope/scope.h"

/* Adds the instrument that writes scopes to `trace`. */
void braid__runner_trace(BraidRunner *runner, BraidTrace *trace);

/* Whether an op is one of very many tiny ones, on which the trace wants only the passes, and no
 * other instrument is watching. It may fill in the tally. */
bool braid__trace_is_brief(const BraidRunner *runner, MlirOperation op, OpTally *tally);

/* For ActionHooks: traces the passes of a manager that a pass runs by itself. */
void braid__trace_inner_pass(MlirPass pass, MlirOperation op, void (*run)(void *data), void *data);

#endif
