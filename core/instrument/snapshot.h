/* The IR as it was before a pass, put together without reading what other workers are changing.
 *
 * Each stage and pass copies its own op when it starts, and links to the snapshot around it. Laying
 * each copy into the one around it gives a whole module: the pass's op just before the pass, and
 * the rest as its stage found it. */
#ifndef BRAID_INSTRUMENT_SNAPSHOT_H
#define BRAID_INSTRUMENT_SNAPSHOT_H

#include "common.h"

#include <mlir-c/Pass.h>

typedef struct Snapshot Snapshot;

/* `outer`, which may be null, is of `op` or of an op around it. `pass` is null for a stage. */
Snapshot *braid__snapshot_take(Snapshot *outer, MlirOperation op, MlirPass pass);

/* Counted references, for any thread. Null is allowed. */
Snapshot *braid__snapshot_retain(Snapshot *snapshot);
void braid__snapshot_release(Snapshot *snapshot);

/* Returns a new root op, and adds to `pipeline` the one pass to run on it. That is the snapshot's
 * own pass if the pieces make valid IR, and otherwise the nearest around it for which they do.
 * Returns null if there is none. */
MlirOperation braid__snapshot_restore(const Snapshot *snapshot, Text *pipeline);

#endif
