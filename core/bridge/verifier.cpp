#include "bridge/verifier.h"

#include "release_core.h"

#include <mlir/CAPI/IR.h>
#include <mlir/IR/SymbolTable.h>

using namespace mlir;

struct SharedSymbols {
  SymbolTable table;
};

namespace {

// Tables other than the module's are built on demand, and are this collection's own.
class SharingCollection final : public SymbolTableCollection {
public:
  explicit SharingCollection(SymbolTable &shared) : shared(shared) {}

  SymbolTable &getSymbolTable(Operation *op) override {
    return op == shared.getOp() ? shared : SymbolTableCollection::getSymbolTable(op);
  }

private:
  SymbolTable &shared;
};

// An op with no properties has its inherent attributes in the raw dictionary too.
bool mayUseSymbols(Operation *op) {
  return isa<SymbolUserOpInterface>(op) ||
         llvm::any_of(op->getRawDictionaryAttrs(), [](NamedAttribute attribute) {
           return braid::release::usesSymbols(attribute.getValue());
         });
}

bool usesHold(Operation *op, SymbolTableCollection &tables) {
  auto user = dyn_cast<SymbolUserOpInterface>(op);
  if (user && failed(user.verifySymbolUses(tables)))
    return false;
  return llvm::all_of(op->getDiscardableAttrs(), [&](NamedAttribute attribute) {
    return braid::release::symbolUsesHold(attribute.getValue(), op, tables);
  });
}

} // namespace

bool braid__verify_module_itself(MlirOperation module) {
  Operation *op = unwrap(module);
  if (op->getNumOperands() != 0 || op->getNumRegions() != 1 || !op->getRegion(0).hasOneBlock() ||
      !op->getRegion(0).front().hasNoPredecessors())
    return false;
  for (NamedAttribute attribute : op->getDiscardableAttrDictionary()) {
    Dialect *dialect = attribute.getNameDialect();
    if (dialect && failed(dialect->verifyOperationAttribute(op, attribute)))
      return false;
  }
  return succeeded(op->getName().verifyInvariants(op));
}

bool braid__verify_module_isolation(MlirOperation module) {
  return succeeded(OpTrait::impl::verifyIsIsolatedFromAbove(unwrap(module)));
}

bool braid__op_is_verified_apart(MlirOperation op) {
  return unwrap(op)->getNumRegions() != 0 && unwrap(op)->hasTrait<OpTrait::IsIsolatedFromAbove>();
}

SharedSymbols *braid__shared_symbols_create(MlirOperation module) {
  auto key = StringAttr::get(unwrap(module)->getContext(), SymbolTable::getSymbolAttrName());
  DenseSet<StringAttr> names;
  for (Operation &child : unwrap(module)->getRegion(0).front()) {
    auto name = child.getAttrOfType<StringAttr>(key);
    if (name && !names.insert(name).second)
      return nullptr;
  }
  return new SharedSymbols{SymbolTable(unwrap(module))};
}

void braid__shared_symbols_destroy(SharedSymbols *symbols) { delete symbols; }

void braid__find_symbol_users(MlirOperation child, void (*visit)(MlirOperation, void *),
                              void *data) {
  Operation *op = unwrap(child);
  if (mayUseSymbols(op))
    visit(child, data);
  if (op->getNumRegions() == 0 || op->hasTrait<OpTrait::SymbolTable>())
    return;
  for (Region &region : op->getRegions())
    for (Block &block : region)
      for (Operation &inner : block)
        braid__find_symbol_users(wrap(&inner), visit, data);
}

bool braid__verify_symbol_users(SharedSymbols *symbols, const MlirOperation *users, size_t count) {
  SharingCollection tables(symbols->table);
  return std::all_of(users, users + count,
                     [&](MlirOperation user) { return usesHold(unwrap(user), tables); });
}
