// An AsmState cannot be shared by threads, and MLIR installs no header for its insides. But the two
// tables that Braid needs lie next to members that it does give out, at offsets that are checked.

#include "bridge/printer.h"

#include "bridge/buffered_stream.h"
#include "bridge/metadata.h"
#include "bridge/private/marker.h"
#include "release_core.h"

#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Support.h>

using namespace mlir;
using braid::Marker;

// The members that print the right-hand side of a definition.
class mlir::AsmPrinter::Impl {
public:
  enum class AttrTypeElision : int { Never }; // NOLINT(performance-enum-size): it is MLIR's
  void printAttributeImpl(Attribute attribute, AttrTypeElision elision);
  void printTypeImpl(Type type);
};

namespace {

struct Alias {
  StringRef prefix;
  uint32_t suffix : 30;
  bool isType : 1, followsModule : 1;
  bool isDefined;
};

using AliasTable = llvm::MapVector<const void *, Alias>;
using ResourceSets =
    std::remove_reference_t<decltype(std::declval<AsmState>().getDialectResources())>;

struct DistinctNumbers {
  uint64_t next;
  DenseMap<DistinctAttr, uint64_t> given;
};

AliasTable &aliasesOf(AsmState &state) {
  return *reinterpret_cast<AliasTable *>(&state.getDialectResources() + 1);
}

DistinctNumbers &distinctOf(AsmState &state) {
  return *(
      reinterpret_cast<DistinctNumbers *>(const_cast<OpPrintingFlags *>(&state.getPrinterFlags())) -
      1);
}

// Exchanges two tables bit for bit. Whoever lends one this way must take it back.
void exchange(AliasTable &table, std::array<char, sizeof(AliasTable)> &bits) {
  std::swap_ranges(bits.begin(), bits.end(), reinterpret_cast<char *>(&table));
}

} // namespace

// Two affine maps get the aliases #map and #map1.
bool braid__printer_layout_holds() {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  OwningOpRef<ModuleOp> module = ModuleOp::create(UnknownLoc::get(&context));
  Attribute map = AffineMapAttr::get(AffineMap::get(1, 0, &context));
  (*module)->setAttr("braid.a", AffineMapAttr::get(AffineMap::get(&context)));
  (*module)->setAttr("braid.b", map);
  AsmState state(*module, OpPrintingFlags().useLocalScope(false).enableDebugInfo(false));
  (*module)->print(llvm::nulls(), state);
  auto offsetOf = [&](const auto &member) {
    return reinterpret_cast<const char *>(&member) - reinterpret_cast<char *>(&state.getImpl());
  };
  if (offsetOf(aliasesOf(state)) != braid::release::aliasesOffset ||
      offsetOf(distinctOf(state)) != braid::release::distinctOffset ||
      aliasesOf(state).size() != 2 || distinctOf(state).next != 0)
    return false;
  const auto &[what, alias] = aliasesOf(state).back();
  return what == map.getAsOpaquePointer() && alias.prefix.size() == 3 && alias.suffix == 1 &&
         !alias.isType && !alias.followsModule;
}

struct Aliases {
  AliasTable table;

  AliasTable::value_type &at(size_t index) { return table.Vector[index]; }
  const Alias &operator[](size_t index) const { return table.Vector[index].second; }
};

Aliases *braid__aliases_create(size_t capacity) {
  auto *aliases = new Aliases;
  aliases->table.reserve(capacity);
  return aliases;
}

void braid__aliases_add(Aliases *aliases, const void *what, MlirStringRef prefix, uint32_t number,
                        bool is_type, bool follows_module) {
  aliases->table.try_emplace(what, Alias{unwrap(prefix), number, is_type, follows_module, false});
}

void braid__aliases_destroy(Aliases *aliases) { delete aliases; }

size_t braid__aliases_count(const Aliases *aliases) { return aliases->table.size(); }

bool braid__alias_is_type(const Aliases *aliases, size_t index) { return (*aliases)[index].isType; }

bool braid__alias_follows_module(const Aliases *aliases, size_t index) {
  return (*aliases)[index].followsModule;
}

struct References {
  std::vector<DistinctAttr> distinct;
  ResourceSets resources;
};

size_t braid__references_count_distinct(const References *references) {
  return references->distinct.size();
}

MlirAttribute braid__references_distinct(const References *references, size_t index) {
  return wrap(Attribute(references->distinct[index]));
}

void braid__references_destroy(References *references) { delete references; }

struct Printer {
  Printer(const PrinterOptions &options, Operation *module, MlirStringCallback write, void *data)
      : options(options), module(module), write(write), data(data), stream(pass, this) {}

  // Calls `print` with MLIR's printer, and drops what that adds for the marker afterwards.
  void with(const Marker::Callback &print) {
    Block parent;
    Marker marker(UnknownLoc::get(unwrap(options.context)), [&](OpAsmPrinter &printer) {
      print(printer);
      stream.flush();
      isMuted = true;
    });
    parent.push_back(marker.op);
    marker.op->print(stream, *state);
    stream.flush();
    isMuted = false;
  }

  static void pass(MlirStringRef text, void *data) {
    auto *printer = static_cast<Printer *>(data);
    if (!printer->isMuted)
      printer->write(text, printer->data);
  }

  PrinterOptions options;
  Operation *module;
  MlirStringCallback write;
  void *data;
  bool isMuted = false;
  braid::BufferedStream stream;
  std::unique_ptr<AsmState> state;
  std::array<char, sizeof(AliasTable)> ownTable = {};
};

Printer *braid__printer_create(const PrinterOptions *options, MlirOperation module,
                               MlirStringCallback write, void *data) {
  auto *printer = new Printer(*options, unwrap(module), write, data);
  if (printer->module)
    printer->state = std::make_unique<AsmState>(printer->module, *unwrap(options->flags));
  else
    printer->state = std::make_unique<AsmState>(unwrap(options->context), *unwrap(options->flags));
  distinctOf(*printer->state).next = options->first_distinct;
  if (options->aliases) {
    std::copy_n(reinterpret_cast<char *>(&options->aliases->table), sizeof(AliasTable),
                printer->ownTable.begin());
    exchange(aliasesOf(*printer->state), printer->ownTable);
  }
  return printer;
}

void braid__printer_destroy(Printer *printer) {
  if (printer->options.aliases)
    exchange(aliasesOf(*printer->state), printer->ownTable);
  delete printer;
}

void braid__printer_print_module(Printer *printer) {
  printer->with([&](OpAsmPrinter &out) {
    out.printCustomOrGenericOp(printer->module);
    out.printOptionalLocationSpecifier(printer->module->getLoc());
  });
}

void braid__printer_print_body(Printer *printer, size_t depth) {
  printer->with([&](OpAsmPrinter &out) {
    for (size_t i = 0; i < depth; i++)
      out.increaseIndent();
    out.printRegion(printer->module->getRegion(0));
  });
}

void braid__printer_define(Printer *printer, const size_t *indices, size_t count) {
  printer->with([&](OpAsmPrinter &out) {
    for (size_t index : ArrayRef(indices, count)) {
      auto &[what, alias] = printer->options.aliases->at(index);
      if (alias.isType) {
        auto type = Type::getFromOpaquePointer(what);
        alias.isDefined = true;
        out << type << " = ";
        alias.isDefined = false;
        out.impl->printTypeImpl(type);
        alias.isDefined = true;
      } else {
        auto attribute = Attribute::getFromOpaquePointer(what);
        out << attribute << " = ";
        if (attribute.hasTrait<AttributeTrait::IsMutable>()) // whose parts get no aliases
          attribute.print(out.getStream());
        else
          out.impl->printAttributeImpl(attribute, AsmPrinter::Impl::AttrTypeElision::Never);
      }
      out << '\n';
    }
  });
}

References *braid__printer_flush(Printer *printer) {
  printer->stream.flush();
  DistinctNumbers &numbers = distinctOf(*printer->state);
  auto *references =
      new References{std::vector<DistinctAttr>(numbers.given.size()),
                     std::exchange(printer->state->getDialectResources(), ResourceSets())};
  for (auto [attribute, number] : numbers.given)
    references->distinct[number - printer->options.first_distinct] = attribute;
  numbers.next = printer->options.first_distinct;
  numbers.given.clear();
  return references;
}

void braid__print_outline(MlirOperation module, MlirOpPrintingFlags flags,
                          References *const *references, size_t count, BraidMetadata *metadata,
                          MlirStringCallback write, void *data) {
  AsmState state(unwrap(module)->getContext(),
                 OpPrintingFlags(*unwrap(flags)).enableDebugInfo(false).skipRegions(), nullptr,
                 braid::unclaimedIn(metadata));
  for (const References *each : ArrayRef(references, count))
    for (const auto &[dialect, handles] : each->resources)
      state.getDialectResources()[dialect].insert_range(handles);
  braid::BufferedStream stream(write, data);
  unwrap(module)->print(stream, state);
}
