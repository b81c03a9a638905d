// MLIR 21: what the core's bridges need. The folder for 22 says what each name is for.
#ifndef BRAID_RELEASE_CORE_H
#define BRAID_RELEASE_CORE_H

#include <mlir/IR/OpImplementation.h>
#include <mlir/IR/SymbolTable.h>

namespace braid::release {

constexpr ptrdiff_t aliasesOffset = 0x90, distinctOffset = 0x250;

constexpr bool remembersInitializing = false;

inline std::optional<mlir::RegisteredOperationName> schedulable(mlir::Operation *op) {
  return op->getRegisteredInfo();
}

// Canonicalize asks for it.
inline void loadPresumedDialects(mlir::MLIRContext &context) { context.getOrLoadDialect("ub"); }

inline std::string unsupportedMessage(llvm::StringRef) {
  return "trying to schedule a pass on an unsupported operation";
}

// Only ops verify their uses of symbols.
inline bool usesSymbols(mlir::Attribute) { return false; }
inline bool symbolUsesHold(mlir::Attribute, mlir::Operation *, mlir::SymbolTableCollection &) {
  return true;
}

// Only the printer of ops has lines and indents.
struct FlatPrinter : mlir::DialectAsmPrinter {};

} // namespace braid::release

#endif
