/* What a driver needs of a runner, beyond the public interface, for the work around a run. */
#ifndef BRAID_EXEC_PHASE_H
#define BRAID_EXEC_PHASE_H

#include "braid/instrument.h"

/* braid_runner_run_manager. It also clears `*is_verified` unless the verifier has seen every
 * change. */
bool braid__runner_run(BraidRunner *runner, MlirPassManager manager, MlirOperation op,
                       bool *is_verified);

/* These three are for the inside of braid_runner_phase. */

/* Whether loops would run on this thread alone, unobserved, so that making one gains nothing. */
bool braid__phase_is_sequential(void);

/* Runs a loop whose items are the phase's own work. Their diagnostics are not put in order. */
void braid__phase_loop(const BraidLoop *loop);

/* Says in the trace whether the phase went in parallel, and if not, why. */
void braid__phase_note_path(const char *why_serial);

#endif
