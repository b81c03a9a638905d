/* Diagnostics that many tasks may offer, of which only the first in the output is shown. */
#ifndef BRAID_STRAND_ONCE_H
#define BRAID_STRAND_ONCE_H

#include <mlir-c/Diagnostics.h>

typedef struct ShownDiagnostics ShownDiagnostics;

/* After its release the record lasts for as long as any offer waits in a transcript. */
ShownDiagnostics *braid__shown_create(void);
void braid__shown_release(ShownDiagnostics *shown);

/* Emits a copy of the diagnostic in the calling task's turn, unless one with the same place and
 * words has been shown by then. */
void braid__emit_once(ShownDiagnostics *shown, MlirDiagnostic diagnostic);

#endif
