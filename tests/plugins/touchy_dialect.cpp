// Dialects whose types abort if two threads are ever in their parsers or printers at once. Nothing
// is declared of "touchy". "vetted" is declared safe, and takes a lock of its own but for the type
// that it names as an exception. "boastful" is declared safe, and can be made to give wrong
// results.

#include <braid/io.h>

#include <mlir/IR/Builders.h>
#include <mlir/IR/ExtensibleDialect.h>
#include <mlir/IR/OpImplementation.h>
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

LogicalResult accept(function_ref<InFlightDiagnostic()>, ArrayRef<Attribute>) { return success(); }

void defineType(DynamicDialect *dialect, StringRef name, bool locks) {
  dialect->registerDynamicType(DynamicTypeDefinition::get(
      name, dialect, accept,
      [=](AsmParser &, SmallVectorImpl<Attribute> &) {
        linger(locks);
        return success();
      },
      [=](AsmPrinter &, ArrayRef<Attribute>) { linger(locks); }));
}

void define(MLIRContext *, DynamicDialect *dialect) {
  defineType(dialect, "t", dialect->getNamespace() == "vetted");
  defineType(dialect, "unsafe", false);
  dialect->registerDynamicOp(DynamicOpDefinition::get(
      "op", dialect, [](Operation *) { return success(); }, [](Operation *) { return success(); }));
}

// The number of other threads that are here, if the environment asks for a race in this place.
int64_t overlaps(StringRef place) {
  static std::atomic<int64_t> present;
  int64_t others = present++;
  usleep(500);
  present--;
  return place == getenv("BOASTFUL_RACES_IN") ? others : 0;
}

void defineBoastful(MLIRContext *, DynamicDialect *dialect) {
  dialect->registerDynamicType(DynamicTypeDefinition::get(
      "t", dialect, accept,
      [](AsmParser &parser, SmallVectorImpl<Attribute> &parameters) -> ParseResult {
        int64_t value = 0;
        if (parser.parseLess() || parser.parseInteger(value))
          return failure();
        parameters.push_back(parser.getBuilder().getI64IntegerAttr(value + overlaps("parser")));
        return parser.parseGreater();
      },
      [](AsmPrinter &printer, ArrayRef<Attribute> parameters) {
        printer << '<' << cast<IntegerAttr>(parameters[0]).getInt() + overlaps("printer") << '>';
      }));
}

void addDialects(DialectRegistry *registry) {
  registry->insertDynamic("touchy", define);
  registry->insertDynamic("vetted", define);
  registry->insertDynamic("boastful", defineBoastful);
  static const char *const exceptions[] = {"vetted.unsafe", nullptr};
  unsigned safe = BRAID_DIALECT_PARSES_SAFELY | BRAID_DIALECT_PRINTS_SAFELY;
  braid_dialect_declare_safe("vetted", safe, exceptions);
  braid_dialect_declare_safe("boastful", safe, nullptr);
}

} // namespace

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "touchy", "1", addDialects};
}
