/* A program's input, outputs, scratch directories and child processes. braid_cleanups_run undoes
 * whatever of these is unfinished, so an interrupted program leaves nothing behind.
 *
 * A function that fails has printed an error under the program's name, unless it says otherwise. */
#ifndef BRAID_FILES_H
#define BRAID_FILES_H

#include "braid/version.h"

#include <mlir-c/IR.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct BraidInput BraidInput;

/* Reads a file of text or bytecode; "-" is standard input. Until the input is closed, the context's
 * diagnostics are printed with the lines that they point at. Returns null on failure. */
BraidInput *braid_input_open(const char *path, MlirContext context);

/* Parses and verifies the input, putting anything but a single module into one. Returns null after
 * a diagnostic. The caller destroys the module, before closing the input. */
MlirOperation braid_input_parse(BraidInput *input);

/* The context must still exist. Null is allowed. */
void braid_input_close(BraidInput *input);

/* A file that appears whole or not at all: until the commit, an older file stays as it was.
 * Standard output, which is "-", devices and pipes are written directly. */
typedef struct BraidOutput BraidOutput;

/* Messages call it the `kind` file, such as "output" or "executable". Returns null on failure. */
BraidOutput *braid_output_open(const char *path, const char *kind);

/* Unbuffered. A failure is kept, and reported by the commit. */
void braid_output_write(BraidOutput *output, MlirStringRef bytes);

/* Whether a write has failed so far. */
bool braid_output_has_failed(const BraidOutput *output);

/* Lets whoever may read the new file run it. */
void braid_output_make_executable(BraidOutput *output);

/* Each frees the output. The first returns whether all was written; the second allows null. */
bool braid_output_commit(BraidOutput *output);
void braid_output_discard(BraidOutput *output);

/* Commits the output if the work `succeeded`, and otherwise discards it; a failed write is reported
 * either way. Returns whether both went well. Null is allowed. Call it after braid_harness_close,
 * so that an older file also outlives a failure to write a report or the trace. */
bool braid_output_finish(BraidOutput *output, bool succeeded);

/* A new directory under TMPDIR. */
typedef struct BraidScratch BraidScratch;

/* Returns null on failure. */
BraidScratch *braid_scratch_create(void);
const char *braid_scratch_path(const BraidScratch *scratch);

/* Removes the directory and all that is in it. Null is allowed. */
void braid_scratch_destroy(BraidScratch *scratch);

/* Runs a program, given by path or found on PATH, with no input and all its output in the file
 * `log`. `arguments` begins with the program and ends with null. Prints nothing, and returns 0 and
 * the program's wait status, or an errno value. */
int braid_process_run(const char *const *arguments, const char *log, int *status);

#ifdef __cplusplus
}
#endif
#endif
