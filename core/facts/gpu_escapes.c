#include "facts/gpu_escapes.h"

#include "facts/dialects.h"

#include <mlir-c/BuiltinTypes.h>

bool braid__can_escape(const Escapes *escapes) { return escapes->ops || escapes->unranked_results; }

static bool is_unranked(MlirValue value) {
  return mlirTypeIsAUnrankedMemRef(mlirValueGetType(value));
}

static bool returns_unranked(MlirOperation op, MlirStringRef name) {
  if (braid__ref_is(name, "func.return") || braid__ref_is(name, "gpu.return"))
    for (intptr_t i = 0; i < mlirOperationGetNumOperands(op); i++)
      if (is_unranked(mlirOperationGetOperand(op, i)))
        return true;
  if (braid__ref_is(name, "func.call") || braid__ref_is(name, "func.call_indirect"))
    for (intptr_t i = 0; i < mlirOperationGetNumResults(op); i++)
      if (is_unranked(mlirOperationGetResult(op, i)))
        return true;
  return false;
}

typedef struct Search {
  const Escapes *escapes;
  bool found;
} Search;

static MlirWalkResult look_at(MlirOperation op, void *data) {
  Search *search = data;
  MlirStringRef name = braid__op_name(op);
  search->found = braid__ref_in(name, search->escapes->ops) || !braid__escapes_are_known(name) ||
                  (search->escapes->unranked_results && returns_unranked(op, name));
  return search->found ? MlirWalkResultInterrupt : MlirWalkResultAdvance;
}

bool braid__holds_escape(const Escapes *escapes, MlirOperation module) {
  Search search = {escapes, false};
  mlirOperationWalk(module, look_at, &search, MlirWalkPreOrder);
  return search.found;
}
