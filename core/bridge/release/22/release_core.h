// MLIR 22: what the core's bridges need. Each release's folder has the same files and names.
#ifndef BRAID_RELEASE_CORE_H
#define BRAID_RELEASE_CORE_H

#include <mlir/IR/OpImplementation.h>
#include <mlir/IR/SymbolTable.h>

namespace braid::release {

// Where an AsmState's implementation has its table of aliases, and its distinct attributes.
constexpr ptrdiff_t aliasesOffset = 0x90, distinctOffset = 0x250;

// Whether a manager that runs again leaves its passes as they were initialized.
constexpr bool remembersInitializing = true;

// What Pass::canScheduleOn is asked about; nothing if the op can have no pass.
inline std::optional<mlir::Operation *> schedulable(mlir::Operation *op) { return op; }

// Those that MLIR lets a dynamic pipeline need though nobody has declared them.
inline void loadPresumedDialects(mlir::MLIRContext &) {}

inline std::string unsupportedMessage(llvm::StringRef pass) {
  return ("trying to schedule pass '" + pass + "' on an unsupported operation").str();
}

inline bool usesSymbols(mlir::Attribute attribute) {
  return mlir::isa<mlir::SymbolUserAttrInterface>(attribute);
}

inline bool symbolUsesHold(mlir::Attribute attribute, mlir::Operation *op,
                           mlir::SymbolTableCollection &tables) {
  auto user = mlir::dyn_cast<mlir::SymbolUserAttrInterface>(attribute);
  return !user || mlir::succeeded(user.verifySymbolUses(op, tables));
}

// A printer of types and attributes that ignores lines and indents.
struct FlatPrinter : mlir::DialectAsmPrinter {
  void printNewline() override {}
  void increaseIndent() override {}
  void decreaseIndent() override {}
};

} // namespace braid::release

#endif
