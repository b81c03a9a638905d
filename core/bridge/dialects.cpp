#include "bridge/dialects.h"

#include "bridge/buffered_stream.h"

#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Support.h>
#include <mlir/IR/AsmState.h>
#include <mlir/IR/OpImplementation.h>

using namespace mlir;

MlirStringRef braid__find_dialect(MlirContext context, DialectSet set, DialectTest test,
                                  const void *data) {
  std::vector<StringRef> names;
  if (set == DIALECTS_REGISTERED)
    names = unwrap(context)->getAvailableDialects();
  else
    for (Dialect *dialect : unwrap(context)->getLoadedDialects())
      if (set == DIALECTS_LOADED || dialect->getRegisteredInterface<OpAsmDialectInterface>())
        names.push_back(dialect->getNamespace());
  auto found = llvm::find_if(names, [&](StringRef name) { return test(wrap(name), data); });
  return wrap(found == names.end() ? StringRef() : *found);
}

MlirStringRef braid__find_dialect_in_op(MlirOperation root, bool with_locations, KindTest test,
                                        void *data) {
  StringRef found;
  llvm::SmallPtrSet<const void *, 32> seen;
  auto meet = [&](const void *kind, Dialect *dialect, StringRef name) {
    if (found.empty() && dialect && seen.insert(kind).second &&
        test(wrap(dialect->getNamespace()), wrap(name), data))
      found = dialect->getNamespace();
  };
  AttrTypeWalker parts; // which visits each type and attribute once
  parts.addWalk([&](Type type) {
    const AbstractType &kind = type.getAbstractType();
    meet(&kind, &type.getDialect(), kind.getName());
  });
  parts.addWalk([&](Attribute attribute) {
    const AbstractAttribute &kind = attribute.getAbstractAttribute();
    meet(&kind, &attribute.getDialect(), kind.getName());
  });

  auto visit = [&](Operation *op) {
    meet(op->getName().getAsOpaquePointer(), op->getDialect(), op->getName().getStringRef());
    NamedAttrList inherent;
    if (op->getPropertiesStorageSize() > 0)
      op->getName().populateInherentAttrs(op, inherent);
    for (NamedAttribute attribute : inherent)
      parts.walk(attribute.getValue());
    parts.walk(op->getRawDictionaryAttrs());
    for (Type type : op->getResultTypes())
      parts.walk(type);
    for (Region &region : op->getRegions())
      for (Block &block : region)
        for (BlockArgument argument : block.getArguments()) {
          parts.walk(argument.getType());
          if (with_locations)
            parts.walk(LocationAttr(argument.getLoc()));
        }
    if (with_locations)
      parts.walk(LocationAttr(op->getLoc()));
    return found.empty() ? WalkResult::advance() : WalkResult::interrupt();
  };
  unwrap(root)->walk<WalkOrder::PreOrder>(visit);
  return wrap(found);
}

void braid__print_locked(MlirOperation op, MlirOpPrintingFlags flags, MlirStringCallback write,
                         void *data, PrintLock lock) {
  // Values are numbered from here.
  Operation *scope = unwrap(op);
  while (scope->getParentOp() &&
         !(unwrap(flags)->shouldUseLocalScope() && scope->hasTrait<OpTrait::IsIsolatedFromAbove>()))
    scope = scope->getParentOp();
  // This runs the verifier, which waits for tasks, and so must come before the lock.
  AsmState state(scope, *unwrap(flags));
  braid::BufferedStream stream(write, data);
  bool acquired = lock.acquire(wrap(scope->getContext()));
  unwrap(op)->print(stream, state);
  lock.release(acquired);
}
