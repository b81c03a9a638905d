/* Parsing and printing a module in parallel, where that gives just what the serial way does.
 * Call these inside braid_runner_phase, with a context that is attached to the runner. Each returns
 * null if it did the job, and otherwise the reason why the caller must do it serially. */
#ifndef BRAID_IO_PARALLEL_H
#define BRAID_IO_PARALLEL_H

#include "io/bridge/source.h"

typedef enum ParallelIo {
  PARALLEL_IO_WHEN_LARGE,
  PARALLEL_IO_NEVER,
  PARALLEL_IO_ALWAYS, /* with slices as small as can be, for testing */
} ParallelIo;

typedef struct Parsed {
  MlirOperation module; /* not verified */

  /* The attempt failed after it had begun. The context may then hold dialects and struct bodies
   * that would change what a serial parse reports, so that needs a new one. */
  bool spoiled_context;
} Parsed;

/* Reads the chunk as braid__chunk_parse does with an implicit module. It emits no diagnostic. */
const char *braid__parse_in_parallel(Chunk *chunk, MlirContext context, ParallelIo mode,
                                     Parsed *parsed);

/* Writes what braid__chunk_print would, or nothing. `flags` must say that the IR is verified. The
 * module is as it was afterwards, but not meanwhile. */
const char *braid__print_in_parallel(Chunk *chunk, MlirOperation module, MlirOpPrintingFlags flags,
                                     ParallelIo mode, MlirStringCallback write, void *data);

/* Why neither is worth trying, or allowed, for this chunk; or null. */
const char *braid__why_not_in_parallel(const Chunk *chunk, MlirContext context, ParallelIo mode);

/* Says in the trace whether the phase went in parallel, and if not, why. */
void braid__phase_note_path(const char *why_serial);

#endif
