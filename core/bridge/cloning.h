/* Copying ops to where other values stand for their operands, and comparing the copies. */
#ifndef BRAID_BRIDGE_CLONING_H
#define BRAID_BRIDGE_CLONING_H

#include "braid/ir.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What stands for each value. */
typedef struct Mapping Mapping;

Mapping *braid__mapping_create(void);
void braid__mapping_destroy(Mapping *mapping);
void braid__mapping_set(Mapping *mapping, MlirValue original, MlirValue copy);
MlirValue braid__mapping_get(const Mapping *mapping, MlirValue original); /* or null */

/* Calls `visit` for each use, by the op or inside it, of a value from outside it. */
void braid__op_visit_inputs(MlirOperation op, void (*visit)(MlirValue input, void *data),
                            void *data);

/* Returns a copy, and maps the op's results to the copy's. If all inputs are mapped, this only
 * reads the IR around the op. */
MlirOperation braid__op_clone_mapped(MlirOperation op, Mapping *mapping);

/* Whether two isolated ops are the same but for their locations; and a hash that agrees with it. */
bool braid__ops_are_alike(MlirOperation a, MlirOperation b);
uint64_t braid__op_hash_alike(MlirOperation op);

/* The first place in a file that the location names, with no debug scope; or else an unknown one.
 */
MlirLocation braid__plain_location(MlirLocation location);

#ifdef __cplusplus
}
#endif
#endif
