// MLIR finds what needs an alias by running each op's printer on a printer that only looks. This is
// such a printer for one thread. It must see what MLIR's sees, and in the same order. That is not
// all that is printed: MLIR's overlooks the attributes of a region's arguments, for one.

#include "io/bridge/printer.h"

#include "bridge/private.h"
#include "io/bridge/marker.h"

#include <mlir/CAPI/IR.h>

using namespace mlir;

struct Sightings {
  // Only the alias of an op's own location may be defined after the module.
  enum Kind : uint8_t { OfType, OfAttribute, OfOpLocation };
  MLIRContext *context;
  std::vector<std::pair<const void *, Kind>> inOrder;
};

namespace {

class Observer final : public OpAsmPrinter {
public:
  Observer(Sightings &sightings, bool seesLocations)
      : sightings(sightings), seesLocations(seesLocations) {}

  void printType(Type type) override { see(type.getAsOpaquePointer(), Sightings::OfType); }
  void printAttribute(Attribute attribute) override {
    see(attribute.getAsOpaquePointer(), Sightings::OfAttribute);
  }
  void printAttributeWithoutType(Attribute attribute) override { printAttribute(attribute); }
  void printNamedAttribute(NamedAttribute named) override { printAttribute(named.getValue()); }
  void printOptionalLocationSpecifier(Location location) override { printAttribute(location); }
  LogicalResult printAlias(Type type) override { return printType(type), success(); }
  LogicalResult printAlias(Attribute attribute) override {
    return printAttribute(attribute), success();
  }

  void printOptionalAttrDict(ArrayRef<NamedAttribute> all, ArrayRef<StringRef> elided) override {
    for (NamedAttribute named : all)
      if (!llvm::is_contained(elided, named.getName().getValue()))
        printNamedAttribute(named);
  }
  void printOptionalAttrDictWithKeyword(ArrayRef<NamedAttribute> all,
                                        ArrayRef<StringRef> elided) override {
    printOptionalAttrDict(all, elided);
  }

  void printRegionArgument(BlockArgument argument, ArrayRef<NamedAttribute>, bool) override {
    printType(argument.getType());
    if (seesLocations)
      printAttribute(argument.getLoc());
  }

  void printRegion(Region &region, bool withEntryArguments, bool withEntryTerminator,
                   bool) override {
    for (Block &block : region) {
      bool isEntry = &block == &region.front();
      if (withEntryArguments || !isEntry)
        for (BlockArgument argument : block.getArguments())
          printRegionArgument(argument, {}, false);
      for (Operation &op : block)
        if (withEntryTerminator || !isEntry || &op != &block.back() ||
            !op.hasTrait<OpTrait::IsTerminator>())
          printCustomOrGenericOp(&op);
    }
  }

  void printCustomOrGenericOp(Operation *op) override {
    if (seesLocations)
      see(op->getLoc().getAsOpaquePointer(), Sightings::OfOpLocation);
    op->getName().printAssembly(op, *this, "");
  }

  void printGenericOp(Operation *op, bool) override {
    for (Region &region : op->getRegions())
      printRegion(region, true, true, true);
    for (Type type : op->getOperandTypes())
      printType(type);
    for (Type type : op->getResultTypes())
      printType(type);
    printOptionalAttrDict(op->getAttrs(), {});
  }

  // None of the rest can have an alias. Some printers count on a value's name having its sigil.
  raw_ostream &getStream() const override { return nowhere; }
  void printOperand(Value, raw_ostream &stream) override { stream << '%'; }
  void printOperand(Value) override {}
  void printSuccessor(Block *) override {}
  void printSuccessorAndUseList(Block *, ValueRange) override {}
  void shadowRegionArgs(Region &, ValueRange) override {}
  void printAffineMapOfSSAIds(AffineMapAttr, ValueRange) override {}
  void printAffineExprOfSSAIds(AffineExpr, ValueRange, ValueRange) override {}
  void printFloat(const APFloat &) override {}
  void printString(StringRef) override {}
  void printKeywordOrString(StringRef) override {}
  void printSymbolName(StringRef) override {}
  void printResourceHandle(const AsmDialectResourceHandle &) override {}
  void printNewline() override {}
  void increaseIndent() override {}
  void decreaseIndent() override {}

private:
  // A second sighting matters only if it rules out defining the alias late.
  void see(const void *what, Sightings::Kind kind) {
    if (!what)
      return;
    auto [place, isNew] = seen.try_emplace(what, kind);
    if (!isNew && place->second <= kind)
      return;
    place->second = kind;
    sightings.inOrder.emplace_back(what, kind);
  }

  Sightings &sightings;
  bool seesLocations;
  DenseMap<const void *, Sightings::Kind> seen;
  mutable llvm::raw_null_ostream nowhere;
};

} // namespace

Sightings *braid__sightings_in_body(MlirOperation module, MlirOpPrintingFlags flags) {
  auto *sightings = new Sightings{unwrap(module)->getContext(), {}};
  Observer(*sightings, unwrap(flags)->shouldPrintDebugInfo())
      .printRegion(unwrap(module)->getRegion(0), false, true, false);
  return sightings;
}

void braid__sightings_replay(Sightings *sightings, OpPrinter *first_pass) {
  std::unique_ptr<Sightings> owner(sightings);
  auto &printer = *reinterpret_cast<OpAsmPrinter *>(first_pass);
  braid::Marker located(UnknownLoc::get(sightings->context), [](OpAsmPrinter &) {});
  constexpr size_t lookAhead = 8; // most of these were last touched long ago, or by another core
  for (auto [index, sighting] : llvm::enumerate(sightings->inOrder)) {
    auto [what, kind] = sighting;
    if (index + lookAhead < sightings->inOrder.size())
      __builtin_prefetch(sightings->inOrder[index + lookAhead].first);
    if (kind == Sightings::OfType) {
      printer.printType(Type::getFromOpaquePointer(what));
    } else if (kind == Sightings::OfAttribute) {
      printer.printAttribute(Attribute::getFromOpaquePointer(what));
    } else {
      located.op->setLoc(Location::getFromOpaquePointer(what));
      printer.printCustomOrGenericOp(located.op);
    }
  }
}
