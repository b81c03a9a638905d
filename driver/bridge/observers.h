/* What MLIR's flags attach to a context to watch it: remarks, and the handlers of actions.
 *
 * MLIR would open their files itself, which replaces the handlers of signals and makes a failed
 * write a fatal error. Here they write through a callback, each record as soon as it is whole. */
#ifndef BRAID_DRIVER_BRIDGE_OBSERVERS_H
#define BRAID_DRIVER_BRIDGE_OBSERVERS_H

#include <mlir-c/IR.h>

#ifdef __cplusplus
extern "C" {
#endif

/* With a null `write`, remarks become diagnostics. Returns whether MLIR accepted the flags. */
bool braid__remarks_begin(MlirContext context, MlirStringCallback write, void *data);

/* Emits the remarks that the policy holds back. MLIR goes on holding them. */
void braid__remarks_emit_held(MlirContext context);

/* Emits those too, and ends the remarks, if they have begun. */
void braid__remarks_end(MlirContext context);

/* For --log-actions-to, debug counters and the debugger hook. `write` is null unless there is a
 * log. Ending them prints the counters if the flags ask, and must precede the end of the context.
 */
typedef struct ActionHandlers ActionHandlers;
ActionHandlers *braid__actions_begin(MlirContext context, MlirStringCallback write, void *data);
void braid__actions_end(ActionHandlers *handlers);

#ifdef __cplusplus
}
#endif
#endif
