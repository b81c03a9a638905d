/* The passes that braid-run's pipeline has beside MLIR's, and what they share. */
#ifndef BRAID_RUN_PASSES_H
#define BRAID_RUN_PASSES_H

#include "braid/pass.h"
#include "common.h"

/* vectors.c. MLIR's convert-vector-to-scf goes between them. */
extern const BraidPassDef prepare_vectors_pass, split_vectors_pass;

/* Each of these has a file of its name. */
extern const BraidPassDef expand_math_pass, traps_pass, device_pointers_pass, leftovers_pass;

/* edit.c */

/* Calls `edit`, unless it is null, for each op under `root` whose name begins with `prefix`, and
 * returns how many there were. It may erase the op that it is given. */
size_t edit_each(MlirOperation root, const char *prefix, void (*edit)(MlirOperation op));

/* Begins an op that has the location of `model`. */
MlirOperationState edit_begin(const char *name, MlirOperation model);

/* Adds an attribute that is given as text. */
void edit_add_attribute(MlirOperationState *state, const char *name, const char *text);

/* Makes the op, with a result of type `result` unless that is null, and puts it before `next`. */
MlirOperation edit_insert(MlirOperationState *state, MlirType result, MlirOperation next);

#endif
