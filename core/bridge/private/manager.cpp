// A PassManager acts on its settings only inside its own `run`.

#include "bridge/manager.h"

#include "bridge/statistics.h"
#include "release_core.h"

#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/Mutex.h>
#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Pass.h>
#include <mlir/Pass/Pass.h>

#include <cstring>

// No installed header defines these two. Of the second, libMLIR exports the functions.
struct mlir::detail::PassInstrumentorImpl {
  llvm::sys::SmartMutex<true> mutex;
  std::vector<std::unique_ptr<PassInstrumentation>> instrumentations;
};

class mlir::detail::PassCrashReproducerGenerator {
public:
  void initialize(llvm::iterator_range<PassManager::pass_iterator>, Operation *, bool verifies);
  void finalize(Operation *, LogicalResult);
};

using namespace mlir;

namespace {

// The table of virtual functions tells the class, even of one that was built without RTTI.
const void *classOf(const std::unique_ptr<PassInstrumentation> &instrumentation) {
  const void *table = nullptr;
  std::memcpy(static_cast<void *>(&table), static_cast<void *>(instrumentation.get()),
              sizeof table);
  return table;
}

const void *classOfPrinter(MLIRContext *context) {
  PassManager probe(context);
  probe.enableIRPrinting(std::make_unique<PassManager::IRPrinterConfig>());
  const auto &list = probe.instrumentor->impl->instrumentations;
  return list.size() == 1 ? classOf(list.front()) : nullptr; // or the layout is another
}

} // namespace

bool braid__manager_verifies(MlirPassManager manager) { return unwrap(manager)->verifyPasses; }

bool braid__manager_prints_ir(MlirPassManager manager) {
  const PassInstrumentor *instrumentor = unwrap(manager)->instrumentor.get();
  if (!instrumentor)
    return false;
  static const void *const printer = classOfPrinter(unwrap(manager)->getContext());
  return !printer ||
         llvm::any_of(instrumentor->impl->instrumentations,
                      [printer = printer](const auto &each) { return classOf(each) == printer; });
}

bool braid__manager_knows_context(MlirPassManager manager) {
  return braid::release::remembersInitializing &&
         unwrap(manager)->initializationKey == unwrap(manager)->getContext()->getRegistryHash();
}

void braid__manager_note_context(MlirPassManager manager) {
  unwrap(manager)->initializationKey = unwrap(manager)->getContext()->getRegistryHash();
  // MLIR's own run must still initialize, since it has to number the nested managers.
  unwrap(manager)->pipelineInitializationKey = DenseMapInfo<llvm::hash_code>::getTombstoneKey();
}

bool braid__manager_has_statistics(MlirPassManager manager) {
  return braid__mlir_has_statistics() && unwrap(manager)->passStatisticsMode;
}

void braid__manager_report_statistics(MlirPassManager manager) {
  if (unwrap(manager)->passStatisticsMode)
    unwrap(manager)->dumpStatistics();
}

bool braid__manager_has_reproducer(MlirPassManager manager) {
  return unwrap(manager)->crashReproGenerator != nullptr;
}

void braid__reproducer_begin(MlirPassManager manager, MlirOperation op) {
  PassManager &whole = *unwrap(manager);
  whole.crashReproGenerator->initialize(whole.getPasses(), unwrap(op), whole.verifyPasses);
}

void braid__reproducer_end(MlirPassManager manager, MlirOperation op, bool succeeded) {
  unwrap(manager)->crashReproGenerator->finalize(unwrap(op), success(succeeded));
}

bool braid__survive_crash(void (*work)(void *), void *data) {
  return llvm::CrashRecoveryContext().RunSafely([&] { work(data); });
}
