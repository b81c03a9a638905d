// For the bridges that steer MLIR's printer.
#ifndef BRAID_BRIDGE_PRIVATE_MARKER_H
#define BRAID_BRIDGE_PRIVATE_MARKER_H

#include <mlir/IR/OpDefinition.h>
#include <mlir/IR/OpImplementation.h>

namespace braid {

class MarkerOp : public mlir::Op<MarkerOp> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(MarkerOp)
  using Op::Op;
  static llvm::StringLiteral getOperationName() { return "builtin.braid_marker"; }
  static mlir::OperationName::PrintAssemblyFn getPrintAssemblyFn();
};

// An op with a kind of its own, which no context lists. Printing it calls a function, and that is
// the only way to get hold of MLIR's OpAsmPrinter.
class Marker : public mlir::RegisteredOperationName::Model<MarkerOp> {
public:
  using Callback = std::function<void(mlir::OpAsmPrinter &)>;

  Marker(mlir::Location location, Callback reached);
  Marker(const Marker &) = delete;
  Marker &operator=(const Marker &) = delete;
  ~Marker() override { op->erase(); }
  static Marker &of(mlir::Operation *op);

  Callback reached;
  mlir::Operation *op;
};

} // namespace braid

#endif
