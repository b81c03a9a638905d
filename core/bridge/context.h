/* The calls on contexts and ops that only Braid's insides need. */
#ifndef BRAID_BRIDGE_CONTEXT_H
#define BRAID_BRIDGE_CONTEXT_H

#include "braid/ir.h"

#ifdef __cplusplus
extern "C" {
#endif

bool braid__context_is_multithreaded(MlirContext context);
bool braid__context_has_action_handler(MlirContext context);

/* In between, an MLIR with assertions checks that no dialect is loaded and no setting changed. */
void braid__context_enter_threads(MlirContext context);
void braid__context_exit_threads(MlirContext context);

/* Whether an error at an op gets a note that prints the op. Returns what was set before. */
bool braid__context_show_ops_in_diagnostics(MlirContext context, bool shows);

bool braid__context_has_loaded(MlirContext context, MlirStringRef dialect);
bool braid__context_can_load(MlirContext context, MlirStringRef dialect);

/* How many letters must be changed, added or dropped to make one the other. */
unsigned braid__edit_distance(MlirStringRef a, MlirStringRef b);

bool braid__llvm_flag_is_given(const char *name);

/* Whether an op of this name is registered; and IsolatedFromAbove as well. */
bool braid__name_is_registered(MlirIdentifier name);
bool braid__name_is_isolated(MlirIdentifier name);

bool braid__op_is_module(MlirOperation op);

/* Returns a copy of a function whose body only returns, with the "return" op of its dialect.
 * Results come from a cast, which a full conversion refuses, so llvm.unreachable is used if it is
 * loaded. */
MlirOperation braid__function_stub(MlirOperation function);

/* Returns a copy of the op with one empty block in place of its body. */
MlirOperation braid__op_clone_empty(MlirOperation op);

MlirOperation braid__region_parent(void *region); /* may be null */
void braid__op_set_location(MlirOperation op, MlirLocation location);

/* The ops in `op`, that one included. Nothing may be changing them. */
uint64_t braid__op_count(MlirOperation op);

/* Without `recursive`, checks the op itself, which for a symbol table includes its symbol uses. */
bool braid__op_verify(MlirOperation op, bool recursive);

/* Prints the op with the resource that --run-reproducer reads. */
void braid__print_reproducer(MlirOperation op, MlirStringRef pipeline, bool disable_threading,
                             bool verify_each, MlirStringCallback write, void *data);

/* Emits an error, a warning or a remark; an error with a note; and an error that shows the op. */
void braid__emit(MlirLocation location, MlirDiagnosticSeverity severity, const char *message);
void braid__emit_with_note(MlirLocation location, const char *error, const char *note);
void braid__emit_op_error(MlirOperation op, const char *message);

/* MLIR's error for a pass that cannot run on the op. */
void braid__emit_unsupported(MlirOperation op, MlirStringRef pass);

/* As mlirLlvmThreadPoolCreate, with a number of threads. */
MlirLlvmThreadPool braid__llvm_pool_create(unsigned threads);

#ifdef __cplusplus
}
#endif
#endif
