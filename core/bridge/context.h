/* The calls on contexts, ops and diagnostics that only Braid's insides need. */
#ifndef BRAID_BRIDGE_CONTEXT_H
#define BRAID_BRIDGE_CONTEXT_H

#include "braid/ir.h"

#ifdef __cplusplus
extern "C" {
#endif

bool braid__context_is_multithreaded(MlirContext context);
bool braid__context_has_action_handler(MlirContext context);
void braid__context_hide_ops_in_diagnostics(MlirContext context);
bool braid__context_has_loaded(MlirContext context, const char *dialect);

/* Whether an op of this name is registered; and IsolatedFromAbove as well. */
bool braid__name_is_registered(MlirIdentifier name);
bool braid__name_is_isolated(MlirIdentifier name);

bool braid__op_is_module(MlirOperation op);

/* Returns a copy of the op with one empty block in place of its body. */
MlirOperation braid__op_shell(MlirOperation op);

/* Without `recursive`, checks the op itself, which for a symbol table includes its symbol uses. */
bool braid__op_verify(MlirOperation op, bool recursive);

/* A hash that changes when the op or anything in it does. */
uint64_t braid__op_fingerprint(MlirOperation op);

/* A much cheaper hash of the same kind, which is the sum of one term for each op. A change to a
 * nested op thus changes its digest and that of every op around it by the same amount. Adds the
 * number of ops to `*count`. */
uint64_t braid__op_digest(MlirOperation op, uint64_t *count);

void braid__emit(MlirLocation location, MlirDiagnosticSeverity severity, const char *message);
void braid__emit_with_note(MlirLocation location, const char *error, const char *note);
void braid__emit_op_error(MlirOperation op, const char *message);

/* Moves a diagnostic out of a handler. Give the result to braid__diagnostic_release, which emits it
 * again if `wanted`, and frees it. */
void *braid__diagnostic_take(MlirDiagnostic diagnostic);
void braid__diagnostic_release(void *taken, bool wanted);

/* Sends a pointer through the context's handlers, in a diagnostic; and gets it back, or null from
 * any other diagnostic. */
void braid__diagnostic_post(MlirContext context, void *parcel);
void *braid__diagnostic_parcel(MlirDiagnostic diagnostic);

/* An llvm::ThreadPoolInterface that forwards to the three functions after it, which are C's. */
typedef struct Pool Pool;
MlirLlvmThreadPool braid__thread_pool_create(Pool *pool, unsigned concurrency);

/* `key` is the address of an llvm::ThreadPoolTaskGroup, or null. */
void braid__pool_submit(Pool *pool, const void *key, void (*call)(void *), void *data);
void braid__pool_wait(Pool *pool, const void *key);
void braid__pool_wait_for_all(Pool *pool);

#ifdef __cplusplus
}
#endif
#endif
