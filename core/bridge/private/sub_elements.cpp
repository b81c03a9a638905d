// MLIR's rules for what lies inside a type or an attribute, and for which hook names it, are not in
// any header. They are not quite what is printed: the type of a number counts for nothing, say.

#include "bridge/elements.h"

#include "release_core.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/TypeSwitch.h>
#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Support.h>
#include <mlir/IR/BuiltinDialect.h>
#include <mlir/IR/DialectImplementation.h>

using namespace mlir;

struct ElementWalker final : braid::release::FlatPrinter {
  ElementWalker(MLIRContext *context, UseCallback callback, void *data)
      : hooks(context), callback(callback), data(data) {}

  template <typename OwnHook, typename Element> StringRef nameOf(Element element) {
    name.clear();
    auto isSettledBy = [&](OpAsmAliasResult answer) {
      if (answer != OpAsmAliasResult::NoAlias) {
        name = written;
        written.clear();
      }
      return answer == OpAsmAliasResult::FinalAlias;
    };
    auto own = dyn_cast<OwnHook>(element);
    if (!own || !isSettledBy(own.getAlias(writer)))
      for (const OpAsmDialectInterface &hook : hooks)
        if (isSettledBy(hook.getAlias(element, writer)))
          break;
    hasStrayText |= !written.empty();
    return name;
  }

  void showChildren(Type type) {
    if (!isa<BuiltinDialect>(type.getDialect()))
      return type.getDialect().printType(type, *this);
    auto memref = dyn_cast<MemRefType>(type);
    if (!memref)
      return type.walkImmediateSubElements([&](Attribute child) { printAttribute(child); },
                                           [&](Type child) { printType(child); });
    printType(memref.getElementType());
    auto map = dyn_cast<AffineMapAttr>(memref.getLayout());
    if (!map || !memref.getLayout().isIdentity())
      printAttribute(memref.getLayout());
    printAttribute(memref.getMemorySpace());
  }

  void showChildren(Attribute attribute) {
    if (isa<IntegerAttr, FloatAttr, DenseArrayAttr>(attribute))
      return;
    if (isa<BuiltinDialect>(attribute.getDialect()))
      showBuiltinChildren(attribute);
    else
      attribute.getDialect().printAttribute(attribute, *this);
    if (auto typed = dyn_cast<TypedAttr>(attribute); typed && !isa<NoneType>(typed.getType()))
      show(typed.getType(), USED_AS_OWN_TYPE);
  }

  void showBuiltinChildren(Attribute attribute) {
    auto showAll = [&](const auto &children) {
      for (Attribute child : children)
        printAttribute(child);
    };
    llvm::TypeSwitch<Attribute>(attribute)
        .Case([&](FusedLoc fused) {
          printAttribute(fused.getMetadata());
          showAll(fused.getLocations());
        })
        .Case([&](CallSiteLoc call) { showAll(std::array{call.getCallee(), call.getCaller()}); })
        .Case([&](NameLoc named) {
          if (!isa<UnknownLoc>(named.getChildLoc()))
            printAttribute(named.getChildLoc());
        })
        .Case([&](OpaqueLoc opaque) { printAttribute(opaque.getFallbackLocation()); })
        .Case([&](ArrayAttr array) { showAll(array); })
        .Case([&](DictionaryAttr entries) {
          for (NamedAttribute entry : entries)
            showAll(std::array<Attribute, 2>{entry.getName(), entry.getValue()});
        })
        .Case([&](TypeAttr holder) { printType(holder.getValue()); })
        .Case([&](DistinctAttr distinct) { printAttribute(distinct.getReferencedAttr()); });
  }

  template <typename Element> void show(Element element, UsedAs as) {
    if (element)
      callback(element.getAsOpaquePointer(), as, data);
  }

  void printType(Type type) override { show(type, USED_AS_TYPE); }
  void printAttribute(Attribute attribute) override { show(attribute, USED_AS_ATTRIBUTE); }
  void printAttributeWithoutType(Attribute attribute) override {
    show(attribute, USED_AS_UNTYPED_ATTRIBUTE);
  }
  void printNamedAttribute(NamedAttribute named) override { printAttribute(named.getValue()); }
  LogicalResult printAlias(Type type) override { return printType(type), success(); }
  LogicalResult printAlias(Attribute child) override { return printAttribute(child), success(); }

  // Each type or attribute is printed as if it stood alone, and so knows of no cycle around it.
  LogicalResult pushCyclicPrinting(const void *what) override {
    if (llvm::is_contained(open, what))
      return failure();
    open.push_back(what);
    return success();
  }
  void popCyclicPrinting() override { open.pop_back(); }

  raw_ostream &getStream() const override { return nowhere; }
  void printSymbolName(StringRef) override {}
  void printString(StringRef) override {}
  void printKeywordOrString(StringRef) override {}
  void printFloat(const APFloat &) override {}
  void printResourceHandle(const AsmDialectResourceHandle &) override {}

  DialectInterfaceCollection<OpAsmDialectInterface> hooks;
  UseCallback callback;
  void *data;
  SmallString<32> name, written;
  llvm::raw_svector_ostream writer{written};
  bool hasStrayText = false;
  SmallVector<const void *> open;
  mutable llvm::raw_null_ostream nowhere;
};

ElementWalker *braid__element_walker_create(MlirContext context, UseCallback callback, void *data) {
  return new ElementWalker(unwrap(context), callback, data);
}

void braid__element_walker_destroy(ElementWalker *walker) { delete walker; }

void braid__walk_children(ElementWalker *walker, const void *what, bool is_type) {
  if (is_type)
    walker->showChildren(Type::getFromOpaquePointer(what));
  else
    walker->showChildren(Attribute::getFromOpaquePointer(what));
}

MlirStringRef braid__alias_name_of(ElementWalker *walker, const void *what, bool is_type) {
  if (is_type)
    return wrap(walker->nameOf<OpAsmTypeInterface>(Type::getFromOpaquePointer(what)));
  return wrap(walker->nameOf<OpAsmAttrInterface>(Attribute::getFromOpaquePointer(what)));
}

bool braid__element_walker_has_stray_text(const ElementWalker *walker) {
  return walker->hasStrayText;
}
