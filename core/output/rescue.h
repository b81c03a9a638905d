/* Writing what is waiting when the process must end. The first three are safe in a signal
 * handler, and only the first thread to begin may make the later calls. */
#ifndef BRAID_OUTPUT_RESCUE_H
#define BRAID_OUTPUT_RESCUE_H

#include "output/sequence.h"

/* Stops all other threads' output, and waits for a write that is under way while that makes
 * progress. Returns whether this thread is the rescuer. */
bool braid__rescue_begin(Sink *sink);

/* Writes every waiting text, in the order of a serial run. Those of `guilty`, which may be null,
 * come last; if they had gone out already, the last of them are repeated. */
void braid__rescue_finish(Sink *sink, const Position *guilty);

/* For a rescuer that has more to do. A thread that waits to write may be holding MLIR's lock of
 * diagnostics; after this it goes on, and what it writes is dropped. */
void braid__rescue_let_others_go(Sink *sink);

/* For a program whose own handlers print diagnostics, and which has no renderer. Gives them those
 * that wait at `last`, the caller's position, or before it. It allocates. Only the first call in a
 * process does anything, and it returns true. */
bool braid__rescue_diagnostics(const Position *last);

#endif
