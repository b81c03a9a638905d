#include "bridge/effects.h"

#include <mlir/CAPI/IR.h>
#include <mlir/Interfaces/LoopLikeInterface.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>
#include <mlir/Interfaces/ViewLikeInterface.h>

using namespace mlir;

namespace {

unsigned kindOf(const MemoryEffects::EffectInstance &instance) {
  if (isa<MemoryEffects::Allocate>(instance.getEffect()))
    return isa<SideEffects::AutomaticAllocationScopeResource>(instance.getResource())
               ? EFFECT_ALLOCATE_ON_STACK
               : EFFECT_ALLOCATE;
  return isa<MemoryEffects::Free>(instance.getEffect()) ? EFFECT_FREE : EFFECT_ACCESS;
}

} // namespace

unsigned braid__op_effects(MlirOperation op, void (*visit)(unsigned, MlirValue, void *),
                           void *data) {
  auto described = dyn_cast<MemoryEffectOpInterface>(unwrap(op));
  if (!described)
    return unwrap(op)->hasTrait<OpTrait::HasRecursiveMemoryEffects>() ? 0 : EFFECT_UNKNOWN;
  SmallVector<MemoryEffects::EffectInstance, 4> instances;
  described.getEffects(instances);
  unsigned all = 0;
  for (const MemoryEffects::EffectInstance &instance : instances) {
    all |= kindOf(instance);
    if (visit)
      visit(kindOf(instance), wrap(instance.getValue()), data);
  }
  return all;
}

MlirValue braid__op_view_source(MlirOperation op) {
  auto view = dyn_cast<ViewLikeOpInterface>(unwrap(op));
  return wrap(view ? view.getViewSource() : Value());
}

bool braid__op_is_constant(MlirOperation op) {
  return unwrap(op)->hasTrait<OpTrait::ConstantLike>();
}

bool braid__op_is_loop(MlirOperation op) { return isa<LoopLikeOpInterface>(unwrap(op)); }

bool braid__op_is_allocation_scope(MlirOperation op) {
  return unwrap(op)->hasTrait<OpTrait::AutomaticAllocationScope>();
}
