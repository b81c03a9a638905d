#include "bridge/source.h"

#include "bridge/file_format.h"

#include <llvm/Support/SourceMgr.h>
#include <mlir/CAPI/Diagnostics.h>
#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Support.h>
#include <mlir/CAPI/Utils.h>
#include <mlir/Support/FileUtilities.h>
#include <mlir/Support/ToolUtilities.h>

#include <mutex>
#include <utility>

using namespace mlir;
using llvm::MemoryBuffer;

struct Source {
  std::unique_ptr<MemoryBuffer> file;
  std::unique_ptr<char, llvm::FreeDeleter> decoded;
  std::vector<std::unique_ptr<MemoryBuffer>> copies; // of parts
  StringRef name, text;                              // of one of those three
  Expectations expectations = EXPECT_NOTHING;
  // One verifier serves the contexts of all chunks, and needs a context of its own to exist.
  llvm::SourceMgr manager;
  std::optional<MLIRContext> context;
  std::optional<SourceMgrDiagnosticVerifierHandler> verifier;

  std::unique_ptr<MemoryBuffer> view(StringRef part) const {
    return MemoryBuffer::getMemBuffer(part, name, false);
  }

  void readExpectations() {
    using Level = SourceMgrDiagnosticVerifierHandler::Level;
    if (expectations == EXPECT_NOTHING || verifier)
      return;
    manager = llvm::SourceMgr();
    manager.AddNewSourceBuffer(view(text), SMLoc());
    context.emplace(MLIRContext::Threading::DISABLED);
    verifier.emplace(manager, &*context,
                     expectations == EXPECT_EXACTLY ? Level::All : Level::OnlyExpected);
  }

  bool checkExpectations() {
    bool areMet = !verifier || succeeded(verifier->verify());
    verifier.reset();
    return areMet;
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
  char *decoded = nullptr;
  source->text = unwrap(braid__decode_text(wrap(source->file->getBuffer()), &decoded));
  source->decoded.reset(decoded);
  source->expectations = expectations;
  source->name = source->file->getBufferIdentifier();
  return source.release();
}

bool braid__source_close(Source *source) {
  std::unique_ptr<Source> owner(source);
  return source->checkExpectations();
}

MlirStringRef braid__source_name(const Source *source) { return wrap(source->name); }

MlirStringRef braid__source_text(const Source *source) { return wrap(source->text); }

bool braid__source_is_mapped(const Source *source) {
  return !source->decoded && source->copies.empty() &&
         source->file->getBufferKind() == MemoryBuffer::MemoryBuffer_MMap;
}

bool braid__source_split(Source *source, MlirStringRef input_marker, MlirStringRef output_marker,
                         bool (*process)(MlirStringRef, void *), MlirStringCallback write,
                         void *data) {
  detail::CallbackOstream stream(write, data);
  StringRef whole = source->text;
  auto forward = [&](std::unique_ptr<MemoryBuffer> part, auto &&...) {
    StringRef text = part->getBuffer();
    // Before MLIR 22, a part is a copy that counts as a file of its own.
    bool isCopy = text.begin() < whole.begin() || text.end() > whole.end();
    if (isCopy) {
      source->name = part->getBufferIdentifier();
      source->text = text;
      source->copies.push_back(std::move(part));
    }
    source->readExpectations();
    bool succeeded = process(wrap(text), data);
    return success((!isCopy || source->checkExpectations()) && succeeded);
  };
  return succeeded(splitAndProcessBuffer(source->view(whole), ChunkBufferHandler(forward), stream,
                                         unwrap(input_marker), unwrap(output_marker)));
}

SourceHandler *braid__source_handler_open(Source *source, MlirContext context,
                                          MlirStringCallback write, void *data) {
  auto *handler = new SourceHandler(unwrap(context));
  source->readExpectations();
  handler->manager.AddNewSourceBuffer(source->view(source->text), SMLoc());
  handler->printer.setHandler([=](Diagnostic &diagnostic) {
    braid__source_handler_render(handler, wrap(diagnostic), write, data);
  });
  if (source->verifier)
    unwrap(context)->getDiagEngine().registerHandler([=](Diagnostic &diagnostic) {
      source->context->getDiagEngine().emit(std::move(diagnostic));
    });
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
