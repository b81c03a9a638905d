/* What passes need of the IR that MLIR's C API lacks. Each is as thread-safe as MLIR makes it. */
#ifndef BRAID_IR_H
#define BRAID_IR_H

#include "braid/version.h"

#include <mlir-c/Diagnostics.h>
#include <mlir-c/IR.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Emits an error, a warning or a remark at a location. */
__attribute__((format(printf, 3, 4))) void
braid_emit(MlirLocation location, MlirDiagnosticSeverity severity, const char *format, ...);

/* Emits an error that begins "'name' op" and, if the context says so, shows the op. */
__attribute__((format(printf, 2, 3))) void braid_emit_op_error(MlirOperation op, const char *format,
                                                               ...);

/* How deep regions, each kind of bracket in text, and pipelines may nest. Recursing that far takes
 * more than a thread's usual 8 MB of stack; workers have 64 MB. */
enum { BRAID_MAX_NESTING = 4096 };

/* How many aliases in text may each be defined with the one before, and how many brackets may lie
 * around the links of such a chain, in all. In bytecode, they bound chains of a dialect's own
 * attributes, and chains of any kind. */
enum { BRAID_MAX_ALIAS_CHAIN = 16384, BRAID_MAX_CHAIN_BRACKETS = 65536 };

/* How many operators one affine expression may have. */
enum { BRAID_MAX_OPERATORS = 16384 };

/* Reads text or bytecode as braid-opt does, putting anything but a single module into one, and
 * verifies it. `name` is the file name in locations. Returns null after a diagnostic. */
MlirOperation braid_module_parse(MlirContext context, MlirStringRef source, MlirStringRef name);

/* Whether naming the dialect in parsed text would load it, which no running pass may do. */
bool braid_context_would_load(MlirContext context, MlirStringRef dialect);

bool braid_op_is_registered(MlirOperation op);

/* Whether the op is registered and IsolatedFromAbove. */
bool braid_op_is_isolated(MlirOperation op);

bool braid_op_is_symbol_table(MlirOperation op);

/* The op's symbol name, which lasts as long as the context; `data` is null if it has none. */
MlirStringRef braid_op_symbol(MlirOperation op);

/* The first op directly in `parent`, and the one after `child`, across blocks and regions. */
MlirOperation braid_op_first_child(MlirOperation parent);
MlirOperation braid_op_next_child(MlirOperation child);

#define BRAID_EACH_CHILD(child, parent)                                                 \
  for (MlirOperation child = braid_op_first_child(parent); !mlirOperationIsNull(child); \
       (child) = braid_op_next_child(child))

/* Whether the op is callable and has a body. */
bool braid_op_has_callable_body(MlirOperation op);

/* Calls `visit` for each call nested in `op`, in source order, leaving out nested symbol tables.
 * `callee` is a symbol reference, or null for an indirect call. */
void braid_op_walk_calls(MlirOperation op,
                         void (*visit)(MlirOperation call, MlirAttribute callee, void *data),
                         void *data);

/* Calls `visit` for each symbol reference on or in `op` that resolves in the table around `op`.
 * Fails if an unknown op might be a symbol table, so that the references cannot all be known. */
MlirLogicalResult braid_op_walk_symbol_uses(MlirOperation op,
                                            void (*visit)(MlirAttribute reference, void *data),
                                            void *data);

/* Whether the op is a private symbol that may be erased once nothing refers to it. */
bool braid_op_is_discardable(MlirOperation op);

/* The bytes in which a dense attribute of numbers, or a dense resource, keeps its elements; a splat
 * keeps one. There are none for another attribute, or for a resource that has no data. */
MlirStringRef braid_elements_bytes(MlirAttribute elements, bool *is_splat);

/* MLIR's inlining interfaces, for the dialects that were loaded when this was created. */
typedef struct BraidInliner BraidInliner;
BraidInliner *braid_inliner_create(MlirContext context);
void braid_inliner_destroy(BraidInliner *inliner);

/* Replaces `call` with a copy of the body of `callee`. Fails silently, changing nothing, if a
 * dialect forbids it. Threads may share the inliner and the callee, but not the caller. */
MlirLogicalResult braid_inline_call(BraidInliner *inliner, MlirOperation call,
                                    MlirOperation callee);

#ifdef __cplusplus
}
#endif
#endif
