/* The settings of a whole mlir::PassManager, and what its `run` does about them. */
#ifndef BRAID_BRIDGE_MANAGER_H
#define BRAID_BRIDGE_MANAGER_H

#include <mlir-c/Pass.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Whether it verifies after each pass. */
bool braid__manager_verifies(MlirPassManager manager);

/* Whether enableIRPrinting was called on it. */
bool braid__manager_prints_ir(MlirPassManager manager);

/* Whether the context has the dialects that it had when the second was last called, or when MLIR
 * last initialized the manager. */
bool braid__manager_knows_context(MlirPassManager manager);
void braid__manager_note_context(MlirPassManager manager);

/* Writes MLIR's report, if the manager was asked for one. */
bool braid__manager_has_statistics(MlirPassManager manager); /* and they count in this MLIR */
void braid__manager_report_statistics(MlirPassManager manager);

/* The next two go around the passes of a manager that has a reproducer. Its instrumentation does
 * the rest. */
bool braid__manager_has_reproducer(MlirPassManager manager);
void braid__reproducer_begin(MlirPassManager manager, MlirOperation op);
void braid__reproducer_end(MlirPassManager manager, MlirOperation op, bool succeeded);

/* For use between those two. Calls `work`, and returns false if that crashed on this thread. */
bool braid__survive_crash(void (*work)(void *data), void *data);

#ifdef __cplusplus
}
#endif
#endif
