/* Diagnostics that are kept for later. */
#ifndef BRAID_BRIDGE_DIAGNOSTICS_H
#define BRAID_BRIDGE_DIAGNOSTICS_H

#include <mlir-c/Diagnostics.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each returns a diagnostic that the caller owns. The first moves it out of a handler. */
MlirDiagnostic braid__diagnostic_take(MlirDiagnostic diagnostic);
MlirDiagnostic braid__diagnostic_copy(MlirDiagnostic diagnostic);

/* Each frees a diagnostic that the caller owns. The first gives it to its context's handlers. */
void braid__diagnostic_emit(MlirDiagnostic diagnostic);
void braid__diagnostic_destroy(MlirDiagnostic diagnostic);

/* Replaces each piece of text in the diagnostic and its notes with what `edit` returns, which is
 * copied before the next call. */
void braid__diagnostic_edit(MlirDiagnostic diagnostic,
                            MlirStringRef (*edit)(MlirStringRef text, void *data), void *data);

#ifdef __cplusplus
}
#endif
#endif
