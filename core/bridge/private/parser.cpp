// MLIR installs no header for its parser's state. But it hands each external resource to a
// callback, as an object that refers to the parser. The structures below describe the way from
// there to the tables of names, and each step is checked against something that is known.

#include "bridge/parser.h"

#include "bridge/metadata.h"

#include <llvm/Support/SourceMgr.h>
#include <mlir/AsmParser/AsmParser.h>
#include <mlir/AsmParser/AsmParserState.h>
#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Support.h>
#include <mlir/IR/BuiltinDialect.h>
#include <mlir/IR/DialectResourceBlobManager.h>

using namespace mlir;

using Handle = DenseResourceElementsHandle;
using BlobEntry = DialectResourceBlobManager::BlobEntry;

namespace {

struct Tables {
  llvm::StringMap<Attribute> attributes;
  llvm::StringMap<Type> types;
  DenseMap<const OpAsmDialectInterface *,
           llvm::StringMap<std::pair<std::string, AsmDialectResourceHandle>>>
      resources;
  DenseMap<uint64_t, DistinctAttr> distinct;
};

struct Token {
  int kind;
  StringRef spelling;
};

struct State {
  const ParserConfig *config;
  const llvm::SourceMgr *sources;
  std::array<const void *, 5> restOfLexer;
  Token next, previous;
  Tables *tables;
};

struct Parser {
  MLIRContext *context;
  State *state;
};

struct Entry {
  const void *virtualTable;
  std::string key;
  SMLoc keyLocation;
  Token value;
  Parser *parser;
};

Tables *findTables(const AsmParsedResourceEntry &given, const ParserConfig &config,
                   const llvm::SourceMgr &sources) {
  const auto &entry = reinterpret_cast<const Entry &>(given);
  if (entry.key.data() != given.getKey().data() || entry.parser->context != config.getContext())
    return nullptr;
  const State &state = *entry.parser->state;
  bool isKnown = state.config == &config && state.sources == &sources && state.next.spelling == "}";
  return isKnown ? state.tables : nullptr;
}

// The lexer takes its range from the buffer once, and counts lines from the buffer's start only
// when it needs a location. So the start can move in between.
class View : public llvm::MemoryBuffer {
public:
  View(StringRef name, StringRef text) : name(name) { init(text.begin(), text.end(), true); }
  void startAt(const char *start) { init(start, getBufferEnd(), true); }
  StringRef getBufferIdentifier() const override { return name; }
  BufferKind getBufferKind() const override { return MemoryBuffer_Malloc; }

private:
  StringRef name;
};

uint64_t numberIn(MlirStringRef name) {
  uint64_t number = 0;
  unwrap(name).getAsInteger(10, number);
  return number;
}

DialectResourceBlobManager &blobsOf(MlirContext context) {
  return Handle::getManagerInterface(unwrap(context)).getBlobManager();
}

BlobEntry *entryOf(const void *resource) {
  return static_cast<BlobEntry *>(const_cast<void *>(resource));
}

} // namespace

struct ParserNames {
  Tables *tables;
  BuiltinDialect *builtin;
};

void braid__parser_define(ParserNames *names, NameKind kind, MlirStringRef name,
                          const void *value) {
  Tables &tables = *names->tables;
  switch (kind) {
  case NAME_ATTRIBUTE:
    tables.attributes.try_emplace(unwrap(name), Attribute::getFromOpaquePointer(value));
    return;
  case NAME_TYPE:
    tables.types.try_emplace(unwrap(name), Type::getFromOpaquePointer(value));
    return;
  case NAME_DISTINCT:
    tables.distinct[numberIn(name)] = cast<DistinctAttr>(Attribute::getFromOpaquePointer(value));
    return;
  case NAME_RESOURCE:
    tables.resources[names->builtin->getRegisteredInterface<OpAsmDialectInterface>()].try_emplace(
        unwrap(name), unwrap(name).str(), Handle(entryOf(value), names->builtin));
  }
}

size_t braid__parser_count_names(const ParserNames *names) {
  const Tables &tables = *names->tables;
  size_t count = size_t{tables.attributes.size()} + tables.types.size() + tables.distinct.size();
  for (const auto &ofDialect : tables.resources)
    count += ofDialect.second.size();
  return count;
}

const void *braid__parser_look_up(const ParserNames *names, NameKind kind, MlirStringRef name) {
  if (kind == NAME_ATTRIBUTE)
    return names->tables->attributes.lookup(unwrap(name)).getAsOpaquePointer();
  if (kind == NAME_TYPE)
    return names->tables->types.lookup(unwrap(name)).getAsOpaquePointer();
  return names->tables->distinct.lookup(numberIn(name)).getAsOpaquePointer();
}

static std::unique_ptr<Block> parsePartly(MlirContext context, const PartialParse *parse,
                                          AsmParserState *record) {
  auto buffer = std::make_unique<View>(unwrap(parse->file_name), unwrap(parse->text));
  View &view = *buffer;
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(buffer), SMLoc());
  ParserConfig config = braid::parserConfig(unwrap(context), false, parse->metadata);
  config.attachResourceParser("braid.stop", [&](AsmParsedResourceEntry &entry) {
    view.startAt(parse->origin);
    ParserNames names = {findTables(entry, config, sources),
                         unwrap(context)->getLoadedDialect<BuiltinDialect>()};
    if (names.tables)
      parse->at_stop(&names, parse->data);
    return success(names.tables);
  });
  auto block = std::make_unique<Block>();
  if (failed(parseAsmSourceFile(sources, block.get(), config, record)))
    return nullptr;
  return block;
}

MlirBlock braid__parse_partly(MlirContext context, const PartialParse *parse) {
  return wrap(parsePartly(context, parse, nullptr).release());
}

const char *braid__find_end_of_op(MlirContext context, const PartialParse *parse,
                                  const char *limit) {
  AsmParserState record;
  parsePartly(context, parse, &record);
  const char *last = nullptr;
  for (const auto &definition : record.getOpDefs()) // in the order of their ends
    if (definition.scopeLoc.End.getPointer() <= limit)
      last = definition.scopeLoc.End.getPointer();
  return last;
}

const void *braid__distinct_create(MlirContext context) {
  return DistinctAttr::create(UnitAttr::get(unwrap(context))).getAsOpaquePointer();
}

const void *braid__resource_declare(MlirContext context, MlirStringRef name) {
  DialectResourceBlobManager &blobs = blobsOf(context);
  return blobs.lookup(unwrap(name)) ? nullptr : &blobs.insert(unwrap(name));
}

void braid__resource_forget(MlirContext context, MlirStringRef name) {
  blobsOf(context).blobMap.erase(unwrap(name));
}

bool braid__resource_allocate(const void *resource, size_t size, size_t alignment, char **data) {
  BlobEntry *entry = entryOf(resource);
  if (entry->getBlob())
    return false;
  entry->setBlob(size > 0 ? HeapAsmResourceBlob::allocate(size, alignment) : AsmResourceBlob());
  *data = size > 0 ? entry->getBlob()->getMutableData().data() : nullptr;
  return true;
}

// The text puts a different number of names in each table.
bool braid__parser_layout_holds() {
  static constexpr char text[] =
      "#a = [distinct[0]<>, distinct[1]<>, distinct[2]<>, dense_resource<w> : tensor<1xi8>]"
      " !t = i1 !u = i2 " BRAID_PARSER_STOP;
  auto check = [](ParserNames *names, void *holds) {
    const Tables &tables = *names->tables;
    *static_cast<bool *>(holds) = tables.attributes.size() == 1 && tables.types.size() == 2 &&
                                  tables.distinct.size() == 3 && tables.resources.size() == 1 &&
                                  tables.resources.begin()->second.lookup("w").first == "w";
  };
  MLIRContext context(MLIRContext::Threading::DISABLED);
  ScopedDiagnosticHandler silence(&context, [](Diagnostic &) {});
  bool holds = false;
  PartialParse parse = {{"", 0}, wrap(StringRef(text)), text, nullptr, check, &holds};
  return parsePartly(wrap(&context), &parse, nullptr) && holds;
}
