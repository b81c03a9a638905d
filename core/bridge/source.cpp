#include "bridge/source.h"

#include "bridge/buffered_stream.h"
#include "bridge/metadata.h"

#include <llvm/Support/SourceMgr.h>
#include <mlir/Bytecode/BytecodeWriter.h>
#include <mlir/CAPI/Diagnostics.h>
#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Pass.h>
#include <mlir/CAPI/Support.h>
#include <mlir/CAPI/Utils.h>
#include <mlir/Support/FileUtilities.h>
#include <mlir/Support/ToolUtilities.h>
#include <mlir/Tools/ParseUtilities.h>

#include <mutex>
#include <utility>

using namespace mlir;
using braid::BufferedStream;
using llvm::MemoryBuffer;

struct Source {
  std::unique_ptr<MemoryBuffer> file;
  StringRef text; // without any byte order mark
  // One verifier serves the contexts of all chunks, and needs a context of its own to exist.
  llvm::SourceMgr manager;
  std::optional<MLIRContext> context;
  std::optional<SourceMgrDiagnosticVerifierHandler> verifier;

  std::unique_ptr<MemoryBuffer> view(StringRef part) const {
    return MemoryBuffer::getMemBuffer(part, file->getBufferIdentifier(), false);
  }
};

namespace {

// Gathers what would have gone to standard error, with the same colours.
struct Page : llvm::raw_string_ostream {
  explicit Page(std::string &text) : raw_string_ostream(text) { enable_colors(true); }
  bool has_colors() const override { return llvm::errs().has_colors(); }
};

struct Printer : SourceMgrDiagnosticHandler {
  using SourceMgrDiagnosticHandler::emitDiagnostic;
  using SourceMgrDiagnosticHandler::setHandler;
  using SourceMgrDiagnosticHandler::SourceMgrDiagnosticHandler;
};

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

} // namespace

struct SourceHandler {
  explicit SourceHandler(MLIRContext *context) : printer(manager, context, page) {}
  std::mutex mutex; // guards the rest
  llvm::SourceMgr manager;
  std::string text;
  Page page{text};
  Printer printer;
};

Source *braid__source_open(const char *path, Expectations expectations, MlirStringCallback on_error,
                           void *data) {
  auto source = std::make_unique<Source>();
  std::string error;
  source->file = openInputFile(path, llvm::Align(128), &error); // for the resources in bytecode
  if (!source->file) {
    on_error(wrap(StringRef(error)), data);
    return nullptr;
  }
  source->text = source->file->getBuffer();
  source->text.consume_front("\xEF\xBB\xBF");
  if (expectations != EXPECT_NOTHING) {
    using Level = SourceMgrDiagnosticVerifierHandler::Level;
    source->manager.AddNewSourceBuffer(source->view(source->text), SMLoc());
    source->context.emplace(MLIRContext::Threading::DISABLED);
    source->verifier.emplace(source->manager, &*source->context,
                             expectations == EXPECT_EXACTLY ? Level::All : Level::OnlyExpected);
  }
  return source.release();
}

bool braid__source_close(Source *source) {
  std::unique_ptr<Source> owner(source);
  return !source->verifier || succeeded(source->verifier->verify());
}

MlirStringRef braid__source_name(const Source *source) {
  return wrap(source->file->getBufferIdentifier());
}

MlirStringRef braid__source_text(const Source *source) { return wrap(source->text); }

bool braid__source_split(Source *source, MlirStringRef input_marker, MlirStringRef output_marker,
                         bool (*process)(MlirStringRef, void *), MlirStringCallback write,
                         void *data) {
  detail::CallbackOstream stream(write, data);
  auto forward = [&](std::unique_ptr<MemoryBuffer> part, const llvm::MemoryBufferRef &,
                     raw_ostream &) { return success(process(wrap(part->getBuffer()), data)); };
  return succeeded(splitAndProcessBuffer(source->view(source->text), forward, stream,
                                         unwrap(input_marker), unwrap(output_marker)));
}

SourceHandler *braid__source_handler_open(Source *source, MlirContext context,
                                          MlirStringCallback write, void *data) {
  auto *handler = new SourceHandler(unwrap(context));
  handler->manager.AddNewSourceBuffer(source->view(source->text), SMLoc());
  handler->printer.setHandler([=](Diagnostic &diagnostic) {
    braid__source_handler_render(handler, wrap(diagnostic), write, data);
  });
  if (source->verifier)
    source->verifier->registerInContext(unwrap(context));
  return handler;
}

void braid__source_handler_render(SourceHandler *handler, MlirDiagnostic diagnostic,
                                  MlirStringCallback write, void *data) {
  std::unique_lock lock(handler->mutex);
  handler->printer.emitDiagnostic(unwrap(diagnostic));
  std::string text = std::exchange(handler->text, {});
  lock.unlock();
  write(wrap(StringRef(text)), data);
}

void braid__source_handler_close(SourceHandler *handler) { delete handler; }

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
