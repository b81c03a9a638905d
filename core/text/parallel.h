/* Whether a parse or a print may be parallel at all, and in how many parts. Call these inside
 * braid_runner_phase. */
#ifndef BRAID_TEXT_PARALLEL_H
#define BRAID_TEXT_PARALLEL_H

#include "braid/io.h"

/* The reason, in a context that has a struct as bridge/structs.h describes. */
#define BRAID_RECURSIVE_MIXED_STRUCT \
  "an LLVM struct holds itself and a type that LLVM does not have"

/* Returns why the phase must be serial whatever the module, or null. */
const char *braid__why_serial(MlirContext context, BraidParallelIo mode);

/* Notes in the trace which way the phase took, and why. */
void braid__trace_path(const char *why_serial);

/* After a serial phase: notes the declaration that would make it parallel, or why none would. `op`
 * may be null, and `needed` is the flag of braid/io.h that the phase needs of dialects. */
void braid__trace_advice(const char *why_serial, MlirOperation op, unsigned needed);

/* How many fragments a phase should have: enough for many workers to end together. It is the same
 * for any number of them, so that one trace predicts for all. */
enum { FRAGMENTS_WANTED = 256 };

/* Keeps MLIR's verifier on this thread, if the context has such a struct. Returns whether threads
 * were turned off. */
bool braid__pause_threads_if_needed(MlirContext context);
void braid__resume_threads(MlirContext context, bool were_paused);

#endif
