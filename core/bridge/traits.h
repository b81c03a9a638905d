/* Single questions to an op's traits and interfaces. bridge/ir.c and pass/inlining.c combine them.
 */
#ifndef BRAID_BRIDGE_TRAITS_H
#define BRAID_BRIDGE_TRAITS_H

#include "braid/ir.h"

#ifdef __cplusplus
extern "C" {
#endif

bool braid__op_is_terminator(MlirOperation op);

/* True of an unregistered op too. */
bool braid__op_may_allow_only_one_block(MlirOperation op);

bool braid__op_has_uses(MlirOperation op);

/* Both are false of an op that is not a symbol. */
bool braid__symbol_is_private(MlirOperation op);
bool braid__symbol_may_go_when_unused(MlirOperation op);

/* Null if the op is not callable, or is only a declaration. */
MlirRegion braid__callable_region(MlirOperation op);

/* Returns whether the op is a call. If so, `*callee` is its symbol, or null for an indirect one. */
bool braid__call_callee(MlirOperation op, MlirAttribute *callee);

/* Puts a copy of the callee's body before the call, whose results it takes over, unless a dialect
 * forbids that. The call is left in place. */
bool braid__inliner_copy_body(BraidInliner *inliner, MlirOperation call, MlirOperation callee);

#ifdef __cplusplus
}
#endif
#endif
