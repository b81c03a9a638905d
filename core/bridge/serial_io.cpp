#include "bridge/serial_io.h"

#include "braid/ir.h"
#include "bridge/buffered_stream.h"
#include "bridge/metadata.h"

#include <llvm/Support/SaveAndRestore.h>
#include <llvm/Support/SourceMgr.h>
#include <mlir/Bytecode/BytecodeImplementation.h>
#include <mlir/Bytecode/BytecodeWriter.h>
#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Pass.h>
#include <mlir/CAPI/Support.h>
#include <mlir/Tools/ParseUtilities.h>

using namespace mlir;
using braid::BufferedStream;
using llvm::MemoryBuffer;

namespace {

// Lists may share their parts, so only the outer levels are looked into.
uint64_t bytesOf(Attribute attribute, unsigned levels = 2) {
  uint64_t sum = 0;
  if (auto string = dyn_cast_if_present<StringAttr>(attribute))
    return string.size();
  if (!attribute || isa<IntegerAttr, TypeAttr, FloatAttr, UnitAttr, LocationAttr>(attribute))
    return 0;
  if (auto dense = dyn_cast<DenseIntOrFPElementsAttr>(attribute))
    return dense.getRawData().size();
  if (auto array = dyn_cast<DenseArrayAttr>(attribute))
    return array.getRawData().size();
  if (auto strings = dyn_cast<DenseStringElementsAttr>(attribute))
    for (StringRef string : strings.getRawStringData())
      sum += string.size() + sizeof string;
  else if (levels > 0)
    attribute.walkImmediateSubElements(
        [&](Attribute part) { sum += sizeof part + bytesOf(part, levels - 1); }, [](Type) {});
  return sum;
}

// Reads each entry of bytecode as MLIR's reader would, and refuses a chain that is too long. Only
// its dialect can read an entry, so this cannot be known beforehand.
class ChainLimit {
public:
  template <typename Entry> auto callback() {
    return [this](DialectBytecodeReader &reader, StringRef dialect, Entry &entry) {
      return read(reader, dialect, entry);
    };
  }

private:
  template <typename Entry>
  LogicalResult read(DialectBytecodeReader &reader, StringRef dialect, Entry &entry) {
    if (dialect != lastDialect)
      interface = dyn_cast_if_present<BytecodeDialectInterface>(
          reader.getContext()->getLoadedDialect(lastDialect = dialect));
    if (!interface)
      return success(); // MLIR will report it
    // MLIR recurses without bound only on optional parts, which builtin entries lack.
    llvm::SaveAndRestore scope(open, open + (dialect != "builtin"));
    if (open > BRAID_MAX_ALIAS_CHAIN)
      return reader.emitError("the input has a chain of more than ")
             << unsigned{BRAID_MAX_ALIAS_CHAIN} << " attributes";
    if constexpr (std::is_same_v<Entry, Type>)
      entry = interface->readType(reader);
    else
      entry = interface->readAttribute(reader);
    if (entry && measure(entry) > BRAID_MAX_CHAIN_BRACKETS)
      return reader.emitError("a chain of types, attributes or locations nests more than ")
             << unsigned{BRAID_MAX_CHAIN_BRACKETS} << " levels deep";
    return success(entry != nullptr);
  }

  // Its parts were read before it. The commonest entries have none that could go on.
  template <typename Entry> unsigned measure(Entry entry) {
    if constexpr (std::is_same_v<Entry, Attribute>)
      if (isa<FileLineColRange>(entry))
        return 0;
    unsigned depth = 0;
    auto visit = [&](auto part) {
      depth = std::max(depth, 1 + depths.lookup(part.getAsOpaquePointer()));
    };
    entry.walkImmediateSubElements(visit, visit);
    return depth > 0 ? depths[entry.getAsOpaquePointer()] = depth : 0;
  }

  StringRef lastDialect;
  const BytecodeDialectInterface *interface = nullptr;
  unsigned open = 0;
  DenseMap<const void *, unsigned> depths;
};

} // namespace

BraidMetadata *braid_metadata_create() { return new BraidMetadata; }

void braid_metadata_destroy(BraidMetadata *metadata) { delete metadata; }

void braid__metadata_want_reproducer(BraidMetadata *metadata) { metadata->reproducer.emplace(); }

bool braid__metadata_apply_reproducer(BraidMetadata *metadata, MlirPassManager manager) {
  return !metadata->reproducer || succeeded(metadata->reproducer->apply(*unwrap(manager)));
}

void braid__metadata_clear(BraidMetadata *metadata) {
  metadata->unclaimed = FallbackAsmResourceMap();
  if (metadata->reproducer)
    metadata->reproducer.emplace();
}

MlirOperation braid__parse_file(MlirContext context, MlirStringRef text,
                                const BraidParseOptions *options, bool verifies) {
  StringRef name = unwrap(options->name),
            file(text.data - options->preceding, options->preceding + text.length);
  // The parser reads the last buffer, and takes locations from the first, which contains it. The
  // resources of bytecode stay in the buffer, and keep the manager alive.
  auto manager = std::make_shared<llvm::SourceMgr>();
  if (options->is_lasting) {
    manager->AddNewSourceBuffer(MemoryBuffer::getMemBuffer(file, name, false), SMLoc());
  } else {
    auto copy =
        llvm::WritableMemoryBuffer::getNewUninitMemBuffer(file.size(), name, llvm::Align(128));
    if (!copy)
      llvm::report_bad_alloc_error("cannot copy the source");
    llvm::copy(file, copy->getBufferStart());
    manager->AddNewSourceBuffer(std::move(copy), SMLoc());
  }
  StringRef part = manager->getMemoryBuffer(1)->getBuffer().take_back(text.length);
  manager->AddNewSourceBuffer(MemoryBuffer::getMemBuffer(part, name, false), SMLoc());
  ParserConfig config = braid::parserConfig(unwrap(context), verifies, options->metadata);
  ChainLimit limit;
  config.getBytecodeReaderConfig().attachAttributeCallback(limit.callback<Attribute>());
  config.getBytecodeReaderConfig().attachTypeCallback(limit.callback<Type>());
  return wrap(parseSourceFileForTool(manager, config, !options->needs_one_op).release());
}

void braid__print_file(MlirOperation op, MlirOpPrintingFlags flags, BraidMetadata *metadata,
                       MlirStringCallback write, void *data) {
  BufferedStream stream(write, data);
  if (unwrap(op)->getBlock())
    return unwrap(op)->print(stream, *unwrap(flags));
  AsmState state(unwrap(op), *unwrap(flags), nullptr, braid::unclaimedIn(metadata));
  unwrap(op)->print(stream, state);
}

bool braid__write_bytecode(MlirOperation op, BraidMetadata *metadata, const int64_t *version,
                           bool elide_resources, MlirStringCallback write, void *data) {
  BufferedStream stream(write, data);
  BytecodeWriterConfig config(metadata->unclaimed);
  if (version)
    config.setDesiredBytecodeVersion(*version);
  config.setElideResourceDataFlag(elide_resources);
  return succeeded(writeBytecodeToFile(unwrap(op), stream, config));
}

uint64_t braid__op_measure(MlirOperation op, uint64_t *bytes) {
  uint64_t count = 0;
  NamedAttrList attributes;
  unwrap(op)->walk([&](Operation *each) {
    count++;
    if (each->getNumOperands() > 0) // as no constant or global has
      return;
    attributes.assign(each->getRawDictionaryAttrs().getValue());
    if (each->getPropertiesStorageSize() > 0)
      each->getName().populateInherentAttrs(each, attributes);
    for (NamedAttribute named : attributes)
      *bytes += bytesOf(named.getValue());
  });
  return count;
}

MlirOpPrintingFlags braid__printing_flags_copy(MlirOpPrintingFlags flags) {
  return wrap(flags.ptr ? new OpPrintingFlags(*unwrap(flags)) : new OpPrintingFlags);
}

bool braid__printing_is_local(MlirOpPrintingFlags flags) {
  const OpPrintingFlags &all = *unwrap(flags);
  return !all.shouldPrintGenericOpForm() && !all.shouldPrintUniqueSSAIDs() &&
         !all.shouldPrintValueUsers() && !all.shouldSkipRegions();
}

bool braid__printing_has_local_scope(MlirOpPrintingFlags flags) {
  return unwrap(flags)->shouldUseLocalScope();
}

bool braid__printing_has_locations(MlirOpPrintingFlags flags) {
  return unwrap(flags)->shouldPrintDebugInfo();
}

bool braid__printing_verifies(MlirOpPrintingFlags flags) {
  return !unwrap(flags)->shouldPrintGenericOpForm() && !unwrap(flags)->shouldAssumeVerified();
}
