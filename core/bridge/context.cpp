#include "bridge/context.h"

#include <llvm/Support/ThreadPool.h>
#include <mlir/CAPI/Diagnostics.h>
#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Support.h>
#include <mlir/IR/Diagnostics.h>
#include <mlir/IR/Verifier.h>

using namespace mlir;

namespace {

// Recognized by its address, so that no text can pass for it.
constexpr char parcelMark[] = "output of a dynamic pipeline";

class ForwardingPool : public llvm::ThreadPoolInterface {
public:
  ForwardingPool(Pool *pool, unsigned concurrency) : pool(pool), concurrency(concurrency) {}

  void wait() override { braid__pool_wait_for_all(pool); }
  void wait(llvm::ThreadPoolTaskGroup &group) override { braid__pool_wait(pool, &group); }
  unsigned getMaxConcurrency() const override { return concurrency; }

private:
  using Task = llvm::unique_function<void()>;

  void asyncEnqueue(Task task, llvm::ThreadPoolTaskGroup *group) override {
    auto call = [](void *data) { (*std::unique_ptr<Task>(static_cast<Task *>(data)))(); };
    braid__pool_submit(pool, group, call, new Task(std::move(task)));
  }

  Pool *pool;
  unsigned concurrency;
};

std::optional<RegisteredOperationName> lookUp(MlirIdentifier name) {
  return RegisteredOperationName::lookup(unwrap(name), unwrap(name).getContext());
}

} // namespace

bool braid__context_is_multithreaded(MlirContext context) {
  return unwrap(context)->isMultithreadingEnabled();
}

bool braid__context_has_action_handler(MlirContext context) {
  return unwrap(context)->hasActionHandler();
}

void braid__context_hide_ops_in_diagnostics(MlirContext context) {
  unwrap(context)->printOpOnDiagnostic(false);
}

bool braid__context_has_loaded(MlirContext context, const char *dialect) {
  return unwrap(context)->getLoadedDialect(dialect) != nullptr;
}

bool braid__name_is_registered(MlirIdentifier name) { return lookUp(name).has_value(); }

bool braid__name_is_isolated(MlirIdentifier name) {
  auto registered = lookUp(name);
  return registered && registered->hasTrait<OpTrait::IsIsolatedFromAbove>();
}

bool braid__op_is_module(MlirOperation op) { return isa<ModuleOp>(unwrap(op)); }

MlirOperation braid__op_shell(MlirOperation op) {
  Operation *shell = unwrap(op)->cloneWithoutRegions();
  shell->getRegion(0).emplaceBlock();
  return wrap(shell);
}

bool braid__op_verify(MlirOperation op, bool recursive) {
  return succeeded(verify(unwrap(op), recursive));
}

uint64_t braid__op_fingerprint(MlirOperation op) {
  OperationFingerPrint print(unwrap(op));
  static_assert(std::is_trivially_copyable_v<OperationFingerPrint> && sizeof print >= 8);
  uint64_t bits = 0;
  std::memcpy(&bits, &print, sizeof bits);
  return bits;
}

uint64_t braid__op_digest(MlirOperation op, uint64_t *count) {
  uint64_t sum = 0;
  unwrap(op)->walk([&](Operation *each) {
    llvm::hash_code term = llvm::hash_combine(
        each, each->getName(), each->getLoc(), each->getRawDictionaryAttrs(),
        each->hashProperties(), each->getBlock(), each->getBlock() ? each->getNextNode() : nullptr,
        llvm::hash_combine_range(each->getOperands()), TypeRange(each->getResults()),
        llvm::hash_combine_range(each->getSuccessors()));
    for (Region &region : each->getRegions())
      for (Block &block : region)
        term = llvm::hash_combine(term, &block, TypeRange(block.getArguments()));
    sum += term;
    ++*count;
  });
  return sum;
}

void braid__emit(MlirLocation location, MlirDiagnosticSeverity severity, const char *message) {
  if (severity == MlirDiagnosticError)
    emitError(unwrap(location), message);
  else if (severity == MlirDiagnosticWarning)
    emitWarning(unwrap(location), message);
  else
    emitRemark(unwrap(location), message);
}

void braid__emit_with_note(MlirLocation location, const char *error, const char *note) {
  emitError(unwrap(location), error).attachNote() << Twine(note);
}

void braid__emit_op_error(MlirOperation op, const char *message) {
  unwrap(op)->emitOpError(message);
}

void *braid__diagnostic_take(MlirDiagnostic diagnostic) {
  return new Diagnostic(std::move(unwrap(diagnostic)));
}

void braid__diagnostic_release(void *taken, bool wanted) {
  std::unique_ptr<Diagnostic> diagnostic(static_cast<Diagnostic *>(taken));
  if (wanted)
    diagnostic->getLocation()->getContext()->getDiagEngine().emit(std::move(*diagnostic));
}

void braid__diagnostic_post(MlirContext context, void *parcel) {
  Diagnostic carrier(UnknownLoc::get(unwrap(context)), DiagnosticSeverity::Remark);
  carrier << parcelMark;
  carrier.getMetadata().emplace_back(reinterpret_cast<uintptr_t>(parcel));
  unwrap(context)->getDiagEngine().emit(std::move(carrier));
}

void *braid__diagnostic_parcel(MlirDiagnostic diagnostic) {
  ArrayRef<DiagnosticArgument> parts = unwrap(diagnostic).getArguments();
  if (parts.size() != 1 ||
      parts[0].getKind() != DiagnosticArgument::DiagnosticArgumentKind::String ||
      parts[0].getAsString().data() != parcelMark)
    return nullptr;
  return reinterpret_cast<void *>(unwrap(diagnostic).getMetadata()[0].getAsUnsigned());
}

MlirLlvmThreadPool braid__thread_pool_create(Pool *pool, unsigned concurrency) {
  return wrap(static_cast<llvm::ThreadPoolInterface *>(new ForwardingPool(pool, concurrency)));
}
