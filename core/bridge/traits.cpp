#include "bridge/traits.h"

#include "braid/ir.h"

#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Support.h>
#include <mlir/IR/DialectResourceBlobManager.h>
#include <mlir/IR/SymbolTable.h>
#include <mlir/Interfaces/CallInterfaces.h>
#include <mlir/Transforms/Inliner.h>
#include <mlir/Transforms/InliningUtils.h>

using namespace mlir;

struct BraidInliner {
  InlinerInterface interface;
  InlinerConfig config;
};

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

bool braid__op_is_terminator(MlirOperation op) {
  return unwrap(op)->hasTrait<OpTrait::IsTerminator>();
}

bool braid__op_may_allow_only_one_block(MlirOperation op) {
  return unwrap(op)->mightHaveTrait<OpTrait::SingleBlock>();
}

bool braid__op_has_uses(MlirOperation op) { return !unwrap(op)->use_empty(); }

bool braid__symbol_is_private(MlirOperation op) {
  auto symbol = dyn_cast<SymbolOpInterface>(unwrap(op));
  return symbol && symbol.isPrivate();
}

bool braid__symbol_may_go_when_unused(MlirOperation op) {
  auto symbol = dyn_cast<SymbolOpInterface>(unwrap(op));
  return symbol && symbol.canDiscardOnUseEmpty();
}

MlirRegion braid__callable_region(MlirOperation op) {
  auto callable = dyn_cast<CallableOpInterface>(unwrap(op));
  return wrap(callable ? callable.getCallableRegion() : nullptr);
}

bool braid__call_callee(MlirOperation op, MlirAttribute *callee) {
  auto call = dyn_cast<CallOpInterface>(unwrap(op));
  if (call)
    *callee =
        wrap(Attribute(llvm::dyn_cast_if_present<SymbolRefAttr>(call.getCallableForCallee())));
  return static_cast<bool>(call);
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

BraidInliner *braid_inliner_create(MlirContext context) {
  return new BraidInliner{InlinerInterface(unwrap(context)), {}};
}

void braid_inliner_destroy(BraidInliner *inliner) { delete inliner; }

bool braid__inliner_copy_body(BraidInliner *inliner, MlirOperation call, MlirOperation callee) {
  auto callable = cast<CallableOpInterface>(unwrap(callee));
  return succeeded(inlineCall(inliner->interface, inliner->config.getCloneCallback(),
                              cast<CallOpInterface>(unwrap(call)), callable,
                              callable.getCallableRegion()));
}

MlirStringRef braid_elements_bytes(MlirAttribute elements, bool *is_splat) {
  ArrayRef<char> bytes;
  *is_splat = false;
  if (auto dense = dyn_cast<DenseIntOrFPElementsAttr>(unwrap(elements))) {
    bytes = dense.getRawData();
    *is_splat = dense.isSplat();
  } else if (auto resource = dyn_cast<DenseResourceElementsAttr>(unwrap(elements))) {
    bytes = resource.getData();
  }
  return {bytes.data(), bytes.size()};
}
