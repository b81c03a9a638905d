/* Learning that MLIR has destroyed an op or a pass manager. */
#ifndef BRAID_BRIDGE_DESTRUCTORS_H
#define BRAID_BRIDGE_DESTRUCTORS_H

#include <mlir-c/IR.h>

/* From now on, the thread that destroys an op or a manager first calls `notice` with its address.
 */
void braid__destructors_watch(void (*notice)(const void *address));

/* Whether MLIR calls Braid's definitions of its members: these destructors, and those in
 * private/resources.cpp. It calls its own if libMLIR.so was loaded first. */
bool braid__definitions_are_in_effect(MlirContext context);

/* After that call: whether `notice` will hear of this op. */
bool braid__end_will_be_seen(MlirOperation op);

#endif
