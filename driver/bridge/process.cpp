#include "bridge/process.h"

#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/raw_ostream.h>

static int takeError(llvm::raw_fd_ostream &stream) {
  stream.flush();
  int error = stream.error().value();
  stream.clear_error();
  return error;
}

void braid__print_stack_trace() { llvm::sys::PrintStackTrace(llvm::errs()); }

void braid__flush_llvm_output() { llvm::outs().flush(); }

int braid__take_llvm_output_error() { return takeError(llvm::outs()); }

int braid__take_llvm_errors_error() { return takeError(llvm::errs()); }

void braid__on_failed_allocation(void (*handler)()) {
  std::set_new_handler(handler);
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { std::get_new_handler()(); });
}

void braid__call_on_crash(void (*callback)(void *), void *data) {
  llvm::sys::AddSignalHandler(callback, data);
}
