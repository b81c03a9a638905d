/* A record of an op's regions, from which they can be put back exactly as they were. It costs a
 * fraction of a clone's time and memory, and unlike a clone it keeps the order of each value's
 * uses, which decides what many passes do. */
#ifndef BRAID_BRIDGE_CHECKPOINT_H
#define BRAID_BRIDGE_CHECKPOINT_H

#include "braid/ir.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Checkpoint Checkpoint;

/* `op` must be isolated, and holds about `num_ops` ops. Nothing may be changing it. */
Checkpoint *braid__checkpoint_take(MlirOperation op, size_t num_ops);

/* The IR may be invalid by now. An op or a block that is still there keeps its address.
 * Returns whether they all were. */
bool braid__checkpoint_restore(const Checkpoint *checkpoint);

/* Accepts null. */
void braid__checkpoint_destroy(Checkpoint *checkpoint);

#ifdef __cplusplus
}
#endif
#endif
