// A dialect that is safe on any thread, but reaches past its own text. mlir-opt can load it too.
//
//   roaming.table {N} [roaming.default]   the ending may stand on the next line
//   roaming.default                       is also an op by itself
//
// Its resources are found by a search of the module: one for each table.

#include <braid/io.h>

#include <mlir/IR/AsmState.h>
#include <mlir/IR/Builders.h>
#include <mlir/IR/ExtensibleDialect.h>
#include <mlir/IR/OpImplementation.h>
#include <mlir/Tools/Plugins/DialectPlugin.h>

#pragma weak braid_dialect_declare_safe

using namespace mlir;

namespace {

struct Resources : OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;

  void buildResources(Operation *module, const SetVector<AsmDialectResourceHandle> &,
                      AsmResourceBuilder &builder) const override {
    module->walk([&](Operation *op) {
      if (auto number = op->getAttrOfType<IntegerAttr>("number"))
        builder.buildBool("table" + std::to_string(number.getInt()), op->hasAttr("default"));
    });
  }
};

ParseResult parseTable(OpAsmParser &parser, OperationState &state) {
  int64_t number = 0;
  if (parser.parseLBrace() || parser.parseInteger(number) || parser.parseRBrace())
    return failure();
  state.addAttribute("number", parser.getBuilder().getI64IntegerAttr(number));
  if (succeeded(parser.parseOptionalKeyword("roaming.default")))
    state.addAttribute("default", parser.getBuilder().getUnitAttr());
  return success();
}

void printTable(Operation *op, OpAsmPrinter &printer, StringRef) {
  printer << "roaming.table {" << op->getAttrOfType<IntegerAttr>("number").getInt() << '}';
  if (op->hasAttr("default"))
    printer << " roaming.default";
}

void define(MLIRContext *, DynamicDialect *dialect) {
  auto accept = [](Operation *) { return success(); };
  dialect->registerDynamicOp(
      DynamicOpDefinition::get("table", dialect, accept, accept, parseTable, printTable));
  dialect->registerDynamicOp(DynamicOpDefinition::get(
      "default", dialect, accept, accept, [](OpAsmParser &, OperationState &) { return success(); },
      [](Operation *, OpAsmPrinter &printer, StringRef) { printer << "roaming.default"; }));
  dialect->addInterfaces<Resources>();
}

void addDialects(DialectRegistry *registry) {
  registry->insertDynamic("roaming", define);
  if (braid_dialect_declare_safe)
    braid_dialect_declare_safe("roaming", BRAID_DIALECT_PARSES_SAFELY | BRAID_DIALECT_PRINTS_SAFELY,
                               nullptr);
}

} // namespace

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "roaming", "1", addDialects};
}
