/* The parts of MLIR's verification of a builtin.module, one by one. Each emits MLIR's diagnostics
 * or none, and returns whether its part holds. */
#ifndef BRAID_BRIDGE_VERIFIER_H
#define BRAID_BRIDGE_VERIFIER_H

#include "braid/ir.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What MLIR checks of the module before it turns to the children. */
bool braid__verify_module_itself(MlirOperation module);

/* That no child uses a value from outside the module. */
bool braid__verify_module_isolation(MlirOperation module);

/* Whether MLIR would verify this op in parallel with its siblings. */
bool braid__op_is_verified_apart(MlirOperation op);

/* The symbols of one module. Any number of threads may read it. */
typedef struct SharedSymbols SharedSymbols;

/* Returns null if two children have the same name. */
SharedSymbols *braid__shared_symbols_create(MlirOperation module);
void braid__shared_symbols_destroy(SharedSymbols *symbols);

/* Visits each op whose symbol uses are checked with the table that holds `child`. */
void braid__find_symbol_users(MlirOperation child, void (*visit)(MlirOperation user, void *data),
                              void *data);

/* Threads may call this at once. */
bool braid__verify_symbol_users(SharedSymbols *symbols, const MlirOperation *users, size_t count);

#ifdef __cplusplus
}
#endif
#endif
