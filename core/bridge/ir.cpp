// Traits and interfaces, for braid/ir.h.

#include "braid/ir.h"

#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Support.h>
#include <mlir/IR/SymbolTable.h>
#include <mlir/Interfaces/CallInterfaces.h>
#include <mlir/Transforms/Inliner.h>
#include <mlir/Transforms/InliningUtils.h>

using namespace mlir;

struct BraidInliner {
  InlinerInterface interface;
  InlinerConfig config;
};

bool braid_context_would_load(MlirContext context, MlirStringRef dialect) {
  return !unwrap(context)->getLoadedDialect(unwrap(dialect)) &&
         unwrap(context)->getDialectRegistry().getDialectAllocator(unwrap(dialect));
}

bool braid_op_is_registered(MlirOperation op) { return unwrap(op)->isRegistered(); }

bool braid_op_is_isolated(MlirOperation op) {
  return unwrap(op)->hasTrait<OpTrait::IsIsolatedFromAbove>();
}

bool braid_op_is_symbol_table(MlirOperation op) {
  return unwrap(op)->hasTrait<OpTrait::SymbolTable>();
}

MlirStringRef braid_op_symbol(MlirOperation op) {
  auto name = unwrap(op)->getAttrOfType<StringAttr>(SymbolTable::getSymbolAttrName());
  return name ? wrap(name.getValue()) : MlirStringRef{nullptr, 0};
}

bool braid_op_has_callable_body(MlirOperation op) {
  auto callable = dyn_cast<CallableOpInterface>(unwrap(op));
  return callable && callable.getCallableRegion() && !callable.getCallableRegion()->empty();
}

void braid_op_walk_calls(MlirOperation op, void (*visit)(MlirOperation, MlirAttribute, void *),
                         void *data) {
  unwrap(op)->walk<WalkOrder::PreOrder>([&](Operation *nested) {
    if (nested == unwrap(op))
      return WalkResult::advance();
    if (auto call = dyn_cast<CallOpInterface>(nested)) {
      Attribute callee = llvm::dyn_cast_if_present<SymbolRefAttr>(call.getCallableForCallee());
      visit(wrap(nested), wrap(callee), data);
    }
    bool isTable = nested->getNumRegions() && nested->hasTrait<OpTrait::SymbolTable>();
    return isTable ? WalkResult::skip() : WalkResult::advance();
  });
}

MlirLogicalResult braid_op_walk_symbol_uses(MlirOperation op, void (*visit)(MlirAttribute, void *),
                                            void *data) {
  auto uses = SymbolTable::getSymbolUses(unwrap(op));
  if (!uses)
    return mlirLogicalResultFailure();
  for (const SymbolTable::SymbolUse &use : *uses)
    visit(wrap(Attribute(use.getSymbolRef())), data);
  return mlirLogicalResultSuccess();
}

bool braid_op_is_discardable(MlirOperation op) {
  auto symbol = dyn_cast<SymbolOpInterface>(unwrap(op));
  return symbol && symbol.isPrivate() && symbol.canDiscardOnUseEmpty() && unwrap(op)->use_empty();
}

BraidInliner *braid_inliner_create(MlirContext context) {
  return new BraidInliner{InlinerInterface(unwrap(context)), {}};
}

void braid_inliner_destroy(BraidInliner *inliner) { delete inliner; }

MlirLogicalResult braid_inline_call(BraidInliner *inliner, MlirOperation call,
                                    MlirOperation callee) {
  Operation *site = unwrap(call), *host = site->getParentOp();
  auto callable = cast<CallableOpInterface>(unwrap(callee));
  Region *body = callable.getCallableRegion();
  // mlir::inlineCall leaves these to its caller: either would make the IR invalid.
  bool fits = body->hasOneBlock() || host->getName() == callable->getName() ||
              !host->mightHaveTrait<OpTrait::SingleBlock>();
  if (!fits || site->hasTrait<OpTrait::IsTerminator>() ||
      failed(inlineCall(inliner->interface, inliner->config.getCloneCallback(),
                        cast<CallOpInterface>(site), callable, body)))
    return mlirLogicalResultFailure();
  site->erase();
  return mlirLogicalResultSuccess();
}
