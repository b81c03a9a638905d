// Two dialects that are the same but for what is declared of them. Each has a type, and aborts if
// two threads are ever in its parser or printer at once. Only "vetted" takes a lock of its own.

#include <braid/io.h>

#include <mlir/IR/ExtensibleDialect.h>
#include <mlir/Tools/Plugins/DialectPlugin.h>

#include <atomic>
#include <mutex>
#include <unistd.h>

using namespace mlir;

namespace {

void linger(bool locks) {
  static std::mutex lock;
  static std::atomic<bool> occupied[2];
  std::unique_lock<std::mutex> guard(lock, std::defer_lock);
  if (locks)
    guard.lock();
  if (occupied[locks].exchange(true))
    abort();
  usleep(500);
  occupied[locks] = false;
}

void define(MLIRContext *, DynamicDialect *dialect) {
  bool locks = dialect->getNamespace() == "vetted";
  dialect->registerDynamicType(DynamicTypeDefinition::get(
      "t", dialect,
      [](function_ref<InFlightDiagnostic()>, ArrayRef<Attribute>) { return success(); },
      [=](AsmParser &, SmallVectorImpl<Attribute> &) {
        linger(locks);
        return success();
      },
      [=](AsmPrinter &, ArrayRef<Attribute>) { linger(locks); }));
  dialect->registerDynamicOp(DynamicOpDefinition::get(
      "op", dialect, [](Operation *) { return success(); }, [](Operation *) { return success(); }));
}

void addDialects(DialectRegistry *registry) {
  registry->insertDynamic("touchy", define);
  registry->insertDynamic("vetted", define);
  static const char *const exceptions[] = {"vetted.op", nullptr};
  braid_dialect_declare_safe("vetted", BRAID_DIALECT_PARSES_SAFELY | BRAID_DIALECT_PRINTS_SAFELY,
                             exceptions);
}

} // namespace

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "touchy", "1", addDialects};
}
