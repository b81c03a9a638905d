// A dialect whose input says what its alias hooks do. mlir-opt can load it too.
//
//   #alias.a<"name", PARTS...>, !alias.t<"name", PARTS...>   get that name, unless it is empty
//   #alias.untyped<"name", PARTS...>                         prints its parts without their types
//   #alias.stray<"text">                                     writes the text, and declines
//   loc("overridable"), loc("final")                         are offered the dialect's own name
//
// "rival" is the same dialect under another name.

#include <braid/io.h>

#include <mlir/IR/ExtensibleDialect.h>
#include <mlir/IR/OpImplementation.h>
#include <mlir/Tools/Plugins/DialectPlugin.h>

#pragma weak braid_dialect_declare_safe

using namespace mlir;

namespace {

struct Hooks : OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;

  static AliasResult offer(Attribute name, raw_ostream &out, AliasResult answer) {
    out << cast<StringAttr>(name).getValue();
    return cast<StringAttr>(name).empty() ? AliasResult::NoAlias : answer;
  }

  AliasResult getAlias(Type type, raw_ostream &out) const override {
    auto own = dyn_cast<DynamicType>(type);
    return own ? offer(own.getParams()[0], out, AliasResult::FinalAlias) : AliasResult::NoAlias;
  }

  AliasResult getAlias(Attribute attribute, raw_ostream &out) const override {
    if (auto own = dyn_cast<DynamicAttr>(attribute))
      return offer(own.getParams()[0], out,
                   own.getAttrDef()->getName() == "stray" ? AliasResult::NoAlias
                                                          : AliasResult::FinalAlias);
    auto location = dyn_cast<NameLoc>(attribute);
    if (!location || (location.getName() != "overridable" && location.getName() != "final"))
      return AliasResult::NoAlias;
    out << getDialect()->getNamespace();
    return location.getName() == "final" ? AliasResult::FinalAlias : AliasResult::OverridableAlias;
  }
};

ParseResult parseParts(AsmParser &parser, SmallVectorImpl<Attribute> &parts) {
  return parser.parseCommaSeparatedList(AsmParser::Delimiter::LessGreater, [&] {
    return parser.parseAttribute(parts.emplace_back());
  });
}

void printUntyped(AsmPrinter &printer, ArrayRef<Attribute> parts) {
  printer << '<';
  llvm::interleaveComma(parts, printer,
                        [&](Attribute part) { printer.printAttributeWithoutType(part); });
  printer << '>';
}

void define(MLIRContext *, DynamicDialect *dialect) {
  auto anything = [](function_ref<InFlightDiagnostic()>, ArrayRef<Attribute>) { return success(); };
  dialect->registerDynamicType(DynamicTypeDefinition::get("t", dialect, anything));
  for (StringRef name : {"a", "stray"})
    dialect->registerDynamicAttr(DynamicAttrDefinition::get(name, dialect, anything));
  dialect->registerDynamicAttr(
      DynamicAttrDefinition::get("untyped", dialect, anything, parseParts, printUntyped));
  dialect->addInterfaces<Hooks>();
}

void addDialects(DialectRegistry *registry) {
  for (const char *name : {"alias", "rival"}) {
    registry->insertDynamic(name, define);
    if (braid_dialect_declare_safe)
      braid_dialect_declare_safe(name, BRAID_DIALECT_PARSES_SAFELY | BRAID_DIALECT_PRINTS_SAFELY,
                                 nullptr);
  }
}

} // namespace

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "alias", "1", addDialects};
}
