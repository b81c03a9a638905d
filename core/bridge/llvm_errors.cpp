#include "bridge/llvm_errors.h"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/Support/PrettyStackTrace.h>

namespace {

using Report = void (*)(const char *, void *);

struct ErrorHandler final : llvm::DiagnosticHandler {
  ErrorHandler(Report report, void *data) : report(report), data(data) {}

  bool handleDiagnostics(const llvm::DiagnosticInfo &diagnostic) override {
    if (diagnostic.getSeverity() != llvm::DS_Error)
      return false;
    std::string message;
    llvm::raw_string_ostream stream(message);
    llvm::DiagnosticPrinterRawOStream printer(stream);
    diagnostic.print(printer);
    report(message.c_str(), data);
    return true;
  }

  Report report;
  void *data;
};

} // namespace

void braid__context_take_errors(LLVMContextRef context, Report report, void *data) {
  llvm::unwrap(context)->setDiagnosticHandler(std::make_unique<ErrorHandler>(report, data));
}

const void *braid__crash_context_save() { return llvm::SavePrettyStackState(); }

void braid__crash_context_restore(const void *saved) { llvm::RestorePrettyStackState(saved); }
