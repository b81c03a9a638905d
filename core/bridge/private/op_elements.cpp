// MLIR finds what needs an alias by running each op's printer on a printer that only looks. This is
// such a printer for one thread. It must see what MLIR's sees, and in the same order. That is not
// all that is printed: MLIR's overlooks the attributes of a region's arguments, for one.

#include "bridge/elements.h"

#include <mlir/CAPI/IR.h>
#include <mlir/IR/OpImplementation.h>

using namespace mlir;

namespace {

class OpWalker final : public OpAsmPrinter {
public:
  OpWalker(MlirOpPrintingFlags flags, UseCallback callback, void *data)
      : hasLocations(unwrap(flags)->shouldPrintDebugInfo()), callback(callback), data(data) {}

  void printType(Type type) override { show(type.getAsOpaquePointer(), USED_AS_TYPE); }
  void printAttribute(Attribute attribute) override {
    show(attribute.getAsOpaquePointer(), USED_AS_ATTRIBUTE);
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
    if (hasLocations)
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
    if (hasLocations)
      show(op->getLoc().getAsOpaquePointer(), USED_AS_OP_LOCATION);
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
  void show(const void *what, UsedAs as) {
    if (what)
      callback(what, as, data);
  }

  bool hasLocations;
  UseCallback callback;
  void *data;
  mutable llvm::raw_null_ostream nowhere;
};

} // namespace

void braid__walk_module_uses(MlirOperation module, MlirOpPrintingFlags flags, UseCallback callback,
                             void *data) {
  OpWalker(flags, callback, data).printCustomOrGenericOp(unwrap(module));
}

void braid__walk_body_uses(MlirOperation module, MlirOpPrintingFlags flags, UseCallback callback,
                           void *data) {
  OpWalker(flags, callback, data).printRegion(unwrap(module)->getRegion(0), false, true, false);
}
