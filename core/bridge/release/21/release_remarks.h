// MLIR 21 has no engine for remarks, and no flags for one.
#ifndef BRAID_RELEASE_REMARKS_H
#define BRAID_RELEASE_REMARKS_H

#include <llvm/Remarks/RemarkFormat.h>
#include <mlir/Tools/mlir-opt/MlirOptMain.h>

namespace braid::release {

using Flags = mlir::MlirOptMainConfig;

inline bool hasRemarks(const Flags &) { return false; }
inline bool holdsRemarks(const Flags &) { return false; }
inline std::string remarksFile(const Flags &) { return ""; }
inline std::optional<llvm::remarks::Format> remarksFormat(const Flags &) { return std::nullopt; }

inline bool beginRemarks(mlir::MLIRContext &, const Flags &, std::unique_ptr<llvm::raw_ostream>) {
  return true;
}
inline void emitHeldRemarks(mlir::MLIRContext &) {}
inline void endRemarks(mlir::MLIRContext &) {}

} // namespace braid::release

#endif
