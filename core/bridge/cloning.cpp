#include "bridge/cloning.h"

#include <mlir/CAPI/IR.h>
#include <mlir/IR/IRMapping.h>
#include <mlir/Transforms/RegionUtils.h>

using namespace mlir;

struct Mapping : IRMapping {};

Mapping *braid__mapping_create() { return new Mapping; }

void braid__mapping_destroy(Mapping *mapping) { delete mapping; }

void braid__mapping_set(Mapping *mapping, MlirValue original, MlirValue copy) {
  mapping->map(unwrap(original), unwrap(copy));
}

MlirValue braid__mapping_get(const Mapping *mapping, MlirValue original) {
  return wrap(mapping->lookupOrNull(unwrap(original)));
}

void braid__op_visit_inputs(MlirOperation op, void (*visit)(MlirValue, void *), void *data) {
  for (Value operand : unwrap(op)->getOperands())
    visit(wrap(operand), data);
  visitUsedValuesDefinedAbove(unwrap(op)->getRegions(),
                              [&](OpOperand *use) { visit(wrap(use->get()), data); });
}

MlirOperation braid__op_clone_mapped(MlirOperation op, Mapping *mapping) {
  return wrap(unwrap(op)->clone(*mapping));
}

// MLIR's shorter call would take a + b for b + a.
bool braid__ops_are_alike(MlirOperation a, MlirOperation b) {
  DenseMap<Value, Value> partners;
  return OperationEquivalence::isEquivalentTo(
      unwrap(a), unwrap(b),
      [&](Value left, Value right) { return success(partners.lookup(left) == right); },
      [&](Value left, Value right) { partners[left] = right; },
      OperationEquivalence::IgnoreLocations);
}

uint64_t braid__op_hash_alike(MlirOperation op) {
  llvm::hash_code hash(0);
  unwrap(op)->walk([&](Operation *inner) {
    hash = hash_combine(
        hash, OperationEquivalence::computeHash(inner, OperationEquivalence::ignoreHashValue,
                                                OperationEquivalence::ignoreHashValue,
                                                OperationEquivalence::IgnoreLocations));
  });
  return hash;
}

MlirLocation braid__plain_location(MlirLocation location) {
  auto place = unwrap(location)->findInstanceOf<FileLineColRange>();
  return wrap(place ? Location(place) : UnknownLoc::get(unwrap(location).getContext()));
}
