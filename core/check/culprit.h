/* A pass on an op, remembered beyond the life of either. */
#ifndef BRAID_CHECK_CULPRIT_H
#define BRAID_CHECK_CULPRIT_H

#include "braid/instrument.h"
#include "common.h"

/* Its strings are the context's, so equal ones have equal addresses. */
typedef struct Culprit {
  MlirStringRef pass, op, symbol; /* `pass` has no data if there is no culprit */
  MlirLocation location;
} Culprit;

static inline Culprit braid__culprit_of(const BraidScope *scope) {
  MlirOperation op = braid_scope_op(scope);
  MlirIdentifier pass = mlirIdentifierGet(mlirOperationGetContext(op), braid_scope_name(scope));
  return (Culprit){mlirIdentifierStr(pass), braid__op_name(op), braid_op_symbol(op),
                   mlirOperationGetLocation(op)};
}

static inline void braid__blame(const Culprit *culprit, MlirDiagnosticSeverity severity,
                                const char *charge) {
  bool is_named = culprit->symbol.data;
  braid_emit(culprit->location, severity, "pass '%.*s' on '%.*s'%s%.*s %s",
             BRAID_REF_ARGS(culprit->pass), BRAID_REF_ARGS(culprit->op), is_named ? " @" : "",
             BRAID_REF_ARGS(is_named ? culprit->symbol : braid__ref("")), charge);
}

#endif
