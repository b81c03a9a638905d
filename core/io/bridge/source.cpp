#include "io/bridge/source.h"

#include "bridge/buffered_stream.h"

#include <llvm/Support/SourceMgr.h>
#include <mlir/AsmParser/AsmParser.h>
#include <mlir/Bytecode/BytecodeWriter.h>
#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Pass.h>
#include <mlir/CAPI/Support.h>
#include <mlir/CAPI/Utils.h>
#include <mlir/Pass/PassRegistry.h>
#include <mlir/Support/FileUtilities.h>
#include <mlir/Support/ToolUtilities.h>
#include <mlir/Tools/ParseUtilities.h>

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

struct Chunk {
  MLIRContext *context = nullptr;
  std::shared_ptr<llvm::SourceMgr> manager = std::make_shared<llvm::SourceMgr>();
  std::optional<SourceMgrDiagnosticHandler> printer;
  FallbackAsmResourceMap unclaimedResources;
  PassReproducerOptions reproducer;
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

Chunk *braid__chunk_open(Source *source, MlirStringRef part, MlirContext context) {
  auto *chunk = new Chunk;
  chunk->context = unwrap(context);
  // The parser reads the last buffer, and takes locations from the first, which contains it.
  chunk->manager->AddNewSourceBuffer(source->view(source->text), SMLoc());
  chunk->manager->AddNewSourceBuffer(source->view(unwrap(part)), SMLoc());
  if (source->verifier)
    source->verifier->registerInContext(chunk->context);
  else
    chunk->printer.emplace(*chunk->manager, chunk->context);
  return chunk;
}

void braid__chunk_close(Chunk *chunk) { delete chunk; }

MlirOperation braid__chunk_parse(Chunk *chunk, ParseOptions options) {
  ParserConfig config(chunk->context, options.verify, &chunk->unclaimedResources);
  if (options.read_reproducer)
    chunk->reproducer.attachResourceParser(config);
  return wrap(parseSourceFileForTool(chunk->manager, config, options.implicit_module).release());
}

MlirStringRef braid__chunk_file_name(const Chunk *chunk) {
  return wrap(chunk->manager->getMemoryBuffer(1)->getBufferIdentifier());
}

MlirStringRef braid__chunk_text(const Chunk *chunk) {
  return wrap(chunk->manager->getMemoryBuffer(2)->getBuffer());
}

MlirStringRef braid__chunk_text_before(const Chunk *chunk) {
  const char *file = chunk->manager->getMemoryBuffer(1)->getBufferStart();
  return {file, static_cast<size_t>(braid__chunk_text(chunk).data - file)};
}

MlirBlock braid__parse_block(MlirContext context, MlirStringRef file_name, MlirStringRef text) {
  llvm::SourceMgr manager;
  manager.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(unwrap(text), unwrap(file_name)), SMLoc());
  auto block = std::make_unique<Block>();
  if (failed(parseAsmSourceFile(manager, block.get(), ParserConfig(unwrap(context), false))))
    return {nullptr};
  return wrap(block.release());
}

MlirOperation braid__parse_module(MlirContext context, MlirStringRef file_name,
                                  MlirStringRef source) {
  ParserConfig config(unwrap(context), false);
  return wrap(parseSourceString<ModuleOp>(unwrap(source), config, unwrap(file_name))
                  .release()
                  .getOperation());
}

bool braid__printing_is_local(MlirOpPrintingFlags flags) {
  const OpPrintingFlags &all = *unwrap(flags);
  return !all.shouldPrintGenericOpForm() && !all.shouldPrintUniqueSSAIDs() &&
         !all.shouldPrintValueUsers() && !all.shouldPrintDebugInfo() && !all.shouldSkipRegions();
}

bool braid__printing_has_local_scope(MlirOpPrintingFlags flags) {
  return unwrap(flags)->shouldUseLocalScope();
}

bool braid__printing_verifies(MlirOpPrintingFlags flags) {
  return !unwrap(flags)->shouldPrintGenericOpForm() && !unwrap(flags)->shouldAssumeVerified();
}

bool braid__chunk_apply_reproducer(Chunk *chunk, MlirPassManager manager) {
  return succeeded(chunk->reproducer.apply(*unwrap(manager)));
}

void braid__chunk_print(Chunk *chunk, MlirOperation op, MlirOpPrintingFlags flags,
                        MlirStringCallback write, void *data) {
  BufferedStream stream(write, data);
  AsmState state(unwrap(op), *unwrap(flags), nullptr, &chunk->unclaimedResources);
  unwrap(op)->print(stream, state);
  stream << '\n';
}

bool braid__chunk_write_bytecode(Chunk *chunk, MlirOperation op, const int64_t *version,
                                 bool elide_resources, MlirStringCallback write, void *data) {
  BufferedStream stream(write, data);
  BytecodeWriterConfig config(chunk->unclaimedResources);
  if (version)
    config.setDesiredBytecodeVersion(*version);
  config.setElideResourceDataFlag(elide_resources);
  return succeeded(writeBytecodeToFile(unwrap(op), stream, config));
}
