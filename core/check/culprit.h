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

Culprit braid__culprit_of(const BraidScope *scope);

/* These add "'func.func' @f", and "pass 'cse' on 'func.func' @f". */
void braid__name_op(Text *out, const Culprit *culprit);
void braid__name_pass(Text *out, const Culprit *culprit);

/* Returns where the culprit was, in the context of `op`; or where `op` is, if `culprit` is null. */
MlirLocation braid__culprit_location(const Culprit *culprit, MlirOperation op);

#endif
