/* A pass on an op, remembered beyond the life of either. */
#ifndef BRAID_CHECK_CULPRIT_H
#define BRAID_CHECK_CULPRIT_H

#include "braid/instrument.h"
#include "common.h"

/* It lasts as long as the op's context. */
typedef struct Culprit {
  MlirStringRef pass, op, symbol; /* `pass` has no data if there is no culprit */
  MlirStringRef location;
} Culprit;

static inline Culprit braid__culprit_of(const BraidScope *scope) {
  MlirOperation op = braid_scope_op(scope);
  MlirContext context = mlirOperationGetContext(op);
  Text text = {0};
  mlirLocationPrint(mlirOperationGetLocation(op), braid__collect, &text);
  return (Culprit){mlirIdentifierStr(mlirIdentifierGet(context, braid_scope_name(scope))),
                   braid__op_name(op), braid_op_symbol(op), braid__intern(context, text)};
}

#endif
