// The small compiler as it was, before Braid.

#include "toy.h"

#include <mlir/Parser/Parser.h>
#include <mlir/Pass/PassManager.h>
#include <mlir/Transforms/Passes.h>

using namespace mlir;

int main(int argc, char **argv) {
  MLIRContext context;
  context.loadDialect<func::FuncDialect, toy::ToyDialect>();
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(argc > 1 ? argv[1] : "-", &context);
  PassManager manager(&context);
  manager.addPass(std::make_unique<toy::Lower>());
  manager.addPass(createCanonicalizerPass());
  manager.addPass(std::make_unique<toy::Number>());
  if (!module || failed(manager.run(*module)))
    return 1;
  llvm::outs() << *module << "\n\n";
}
