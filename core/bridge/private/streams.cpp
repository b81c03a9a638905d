// Much of LLVM writes straight to llvm::errs(), and has no hook for it: the assembler, the verifier
// and the parser of features among others. The streams are static objects that only their own
// library can name. So this file rebuilds each in its place, as a subclass of the same size.

#include "bridge/streams.h"

#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/SaveAndRestore.h>
#include <llvm/Support/raw_ostream.h>

#include <mutex>

namespace {

struct Diversion {
  StreamWriter write;
  void *data;
};

thread_local Diversion diversions[LLVM_OUTPUT + 1];

llvm::raw_fd_ostream &streamOf(LlvmStream which) {
  return which == LLVM_ERRORS ? llvm::errs() : llvm::outs();
}

template <LlvmStream Which> struct Divertible final : llvm::raw_fd_ostream {
  using raw_fd_ostream::raw_fd_ostream;

  void write_impl(const char *bytes, size_t length) override {
    Diversion diversion = diversions[Which];
    llvm::SaveAndRestore suspended(diversions[Which], Diversion{});
    if (!diversion.write || !diversion.write(bytes, length, diversion.data))
      raw_fd_ostream::write_impl(bytes, length);
  }

  static void install() {
    static_assert(sizeof(Divertible) == sizeof(raw_fd_ostream));
    raw_fd_ostream &old = streamOf(Which);
    old.flush();
    int file = old.FD;
    bool isUnbuffered = old.BufferMode == BufferKind::Unbuffered, hasColors = old.colors_enabled();
    raw_ostream *tied = old.TiedStream;
    std::error_code error = std::exchange(old.EC, {});
    old.~raw_fd_ostream();
    auto *fresh = new (&old) Divertible(file, false, isUnbuffered);
    fresh->enable_colors(hasColors);
    fresh->tie(tied);
    fresh->EC = error;
  }
};

// LLVM's crash handler prints this before the stack trace, which must not be diverted.
struct CrashNote final : llvm::PrettyStackTraceEntry {
  void print(llvm::raw_ostream &out) const override {
    diversions[LLVM_ERRORS] = {};
    out << "Serializing a GPU module\n";
  }
};

} // namespace

void braid__streams_prepare() {
  static std::once_flag once;
  std::call_once(once, [] {
    Divertible<LLVM_ERRORS>::install();
    Divertible<LLVM_OUTPUT>::install();
  });
}

void braid__stream_divert(LlvmStream stream, StreamWriter write, void (*work)(void *), void *data) {
  streamOf(stream).flush();
  CrashNote note;
  llvm::SaveAndRestore diverted(diversions[stream], Diversion{write, data});
  work(data);
  streamOf(stream).flush();
}
