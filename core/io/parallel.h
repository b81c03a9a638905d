/* Parsing and printing a module in parallel, where that gives just what the serial way does. Call
 * these inside braid_runner_phase, with a context that is attached to the runner. Each returns null
 * if it did the job, and otherwise the reason why the caller must do it serially. */
#ifndef BRAID_IO_PARALLEL_H
#define BRAID_IO_PARALLEL_H

#include "braid/io.h"

/* The reason, in a context that has a struct as bridge/structs.h describes. */
#define BRAID_TANGLED_STRUCT "an LLVM struct holds itself and a type that LLVM does not have"

typedef struct Parsed {
  MlirOperation module; /* not verified */

  /* The attempt failed after it had begun. The context may then hold dialects and struct bodies
   * that would change what a serial parse reports. */
  bool spoiled_context;
} Parsed;

/* Puts anything but a single module into one. It emits no diagnostic. */
const char *braid__parse_in_parallel(MlirContext context, MlirStringRef text,
                                     const BraidParseOptions *options, Parsed *parsed);

/* Writes all of the text, or nothing. `flags` must say that the IR is verified. */
const char *braid__print_in_parallel(MlirOperation module, MlirOpPrintingFlags flags,
                                     const BraidPrintOptions *options, MlirStringCallback write,
                                     void *data);

/* How many fragments a phase should have: enough for the workers to end together. */
size_t braid__fragments_wanted(void);

#endif
