/* A stand-in holds a C pass's place, and its options, in MLIR's pass managers. */
#ifndef BRAID_BRIDGE_STAND_IN_H
#define BRAID_BRIDGE_STAND_IN_H

#include "braid/pass.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What a stand-in calls when one of MLIR's own pass managers runs it. `begin` is called when that
 * manager initializes it. Its result is given to each `run`, and to `end` once the stand-in and all
 * its clones are gone. */
typedef struct StandInHost {
  void *(*begin)(MlirPass stand_in, MlirContext context);
  bool (*run)(void *hosting, MlirPass stand_in, MlirOperation op);
  void (*end)(void *hosting);
} StandInHost;

/* The stand-in has a copy of `*def`. */
MlirPass braid__stand_in_create(const BraidPassDef *def, const StandInHost *host);

/* Under that name, MLIR makes stand-ins for whatever `*def` holds at the time. */
void braid__stand_in_register(const BraidPassDef *def, const StandInHost *host);

/* Null if the pass is not a stand-in. */
const BraidPassDef *braid__stand_in_def(MlirPass pass);

#ifdef __cplusplus
}
#endif
#endif
