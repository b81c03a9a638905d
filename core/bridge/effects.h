/* What an op does to memory, and what kind of op it is, by its interfaces. */
#ifndef BRAID_BRIDGE_EFFECTS_H
#define BRAID_BRIDGE_EFFECTS_H

#include "braid/ir.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
  EFFECT_ACCESS = 1, /* a read or a write */
  EFFECT_ALLOCATE = 2,
  EFFECT_ALLOCATE_ON_STACK = 4,
  EFFECT_FREE = 8,
  EFFECT_UNKNOWN = 16,
};

/* Returns the op's own effects, without those of the ops in it. `visit` may be null. It is given
 * each that is known, with the value that it is on, which is null if the op does not say. */
unsigned braid__op_effects(MlirOperation op,
                           void (*visit)(unsigned effect, MlirValue value, void *data), void *data);

/* What the op makes a view of; or null. */
MlirValue braid__op_view_source(MlirOperation op);

bool braid__op_is_constant(MlirOperation op);
bool braid__op_is_loop(MlirOperation op);

/* Whether what is allocated on the stack inside the op is released at its end. */
bool braid__op_is_allocation_scope(MlirOperation op);

#ifdef __cplusplus
}
#endif
#endif
