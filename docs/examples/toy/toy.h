// The dialect and the passes of a small compiler. They know nothing of Braid.
#ifndef TOY_H
#define TOY_H

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/PatternMatch.h>
#include <mlir/Pass/Pass.h>

namespace toy {

using namespace mlir;

struct ToyDialect : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ToyDialect)
  static StringRef getDialectNamespace() { return "toy"; }
  explicit ToyDialect(MLIRContext *context) : Dialect("toy", context, resolveTypeID()) {
    allowUnknownOperations();
  }
};

// Turns each toy.square into a multiplication.
struct Lower : PassWrapper<Lower, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Lower)
  StringRef getArgument() const override { return "toy-lower"; }
  void getDependentDialects(DialectRegistry &needs) const override {
    needs.insert<arith::ArithDialect>();
  }

  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation().walk([&](Operation *op) {
      if (op->getName().getStringRef() != "toy.square")
        return;
      rewriter.setInsertionPoint(op);
      rewriter.replaceOpWithNewOp<arith::MulIOp>(op, op->getOperand(0), op->getOperand(0));
    });
  }
};

// Gives the functions serial numbers.
struct Number : PassWrapper<Number, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Number)
  StringRef getArgument() const override { return "toy-number"; }

  void runOnOperation() override {
    int64_t count = 0;
    for (func::FuncOp function : getOperation().getOps<func::FuncOp>())
      function->setAttr("toy.number", Builder(function).getI64IntegerAttr(count++));
  }
};

} // namespace toy

#endif
