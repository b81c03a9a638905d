// A small compiler that knows nothing of Braid. Its arguments are the things that it does, in
// order.

#include <llvm/Support/Signals.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/Parser/Parser.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Pass/PassManager.h>
#include <mlir/Transforms/Passes.h>

#include <csignal>
#include <dlfcn.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

using namespace mlir;

namespace {

struct Lambda : PassWrapper<Lambda, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Lambda)
  explicit Lambda(std::function<void(Operation *)> body) : body(std::move(body)) {}
  StringRef getArgument() const override { return "lambda"; }
  void runOnOperation() override { body(getOperation()); }
  std::function<void(Operation *)> body;
};

struct Counter : PassInstrumentation {
  ~Counter() override { llvm::outs() << count << " passes ran\n"; }
  void runAfterPass(Pass *pass, Operation *) override { count += !pass->getArgument().empty(); }
  int count = 0;
};

OwningOpRef<ModuleOp> parse(MLIRContext &context) {
  std::string source;
  for (int i = 0; i < 40; i++)
    source += "func.func @f" + std::to_string(i) + "() -> i8 {\n%0 = arith.constant " +
              std::to_string(i) + " : i8\n%1 = arith.addi %0, %0 : i8\nreturn %1 : i8\n}\n";
  return parseSourceString<ModuleOp>(source, &context, "source.mlir");
}

bool compile(ModuleOp module, const std::function<void(Operation *)> &onFunction) {
  PassManager manager(module.getContext());
  manager.addInstrumentation(std::make_unique<Counter>());
  manager.addNestedPass<func::FuncOp>(createCanonicalizerPass());
  manager.addNestedPass<func::FuncOp>(std::make_unique<Lambda>(onFunction));
  return succeeded(manager.run(module));
}

bool compileAndPrint(MLIRContext &context, const std::function<void(Operation *)> &onFunction) {
  OwningOpRef<ModuleOp> module = parse(context);
  bool compiled = compile(*module, onFunction);
  llvm::outs() << *module << "\n";
  llvm::outs().flush();
  return compiled;
}

void warn(Operation *op) { emitWarning(op->getLoc(), "seen"); }

void giveUpAtTheThird(Operation *op) {
  warn(op);
  if (cast<func::FuncOp>(op).getName() >= "f2") {
    emitError(op->getLoc(), "not yet implemented");
    llvm::report_fatal_error("aborting", false);
  }
}

void crashAtTheThird(Operation *op) {
  if (cast<func::FuncOp>(op).getName() == "f2") {
    emitError(op->getLoc(), "about to crash");
    raise(SIGSEGV);
  }
}

void runOwnManager(Operation *op) {
  PassManager inner(op->getContext(), op->getName().getStringRef());
  inner.addPass(createCSEPass());
  if (failed(inner.run(op)))
    abort();
}

bool compileInChild(MLIRContext &context) {
  pid_t child = fork();
  if (child == 0)
    _exit(!compileAndPrint(context, warn));
  int status = 1;
  waitpid(child, &status, 0);
  return status == 0;
}

bool compileOnTwoThreads(MLIRContext &context) {
  OwningOpRef<ModuleOp> modules[] = {parse(context), parse(context)};
  auto work = [&](ModuleOp module) {
    for (int i = 0; i < 20; i++) {
      PassManager manager(&context);
      manager.addNestedPass<func::FuncOp>(createCSEPass());
      if (failed(manager.run(module)))
        abort();
    }
  };
  std::thread other(work, *modules[1]);
  work(*modules[0]);
  other.join();
  llvm::outs() << *modules[0] << *modules[1] << "\n";
  return true;
}

void showHandlers() {
  for (int number = 1; number < SIGRTMIN; number++) {
    struct sigaction action = {};
    if (sigaction(number, nullptr, &action) == 0 && action.sa_handler != SIG_DFL)
      llvm::outs() << "handles " << number << "\n";
  }
}

bool perform(StringRef step, MLIRContext &context) {
  if (step == "compile")
    return compileAndPrint(context, warn);
  if (step == "nest")
    return compileAndPrint(context, runOwnManager);
  if (step == "give-up")
    return compileAndPrint(context, giveUpAtTheThird);
  if (step == "crash")
    return compileAndPrint(context, crashAtTheThird);
  if (step == "fork")
    return compileInChild(context);
  if (step == "threads")
    return compileOnTwoThreads(context);
  if (step == "no-threads")
    context.disableMultithreading();
  else if (step == "llvms-handlers")
    llvm::sys::AddSignalHandler([](void *) {}, nullptr);
  else if (step == "show-handlers")
    showHandlers();
  else if (step == "show-allocator")
    llvm::outs() << (dlsym(RTLD_DEFAULT, "mallctl") ? "jemalloc" : "own") << "\n";
  else
    return false;
  return true;
}

} // namespace

// Python calls it too, when this file is a library.
extern "C" int compiler_main(int argc, char **argv) {
  MLIRContext context;
  context.loadDialect<arith::ArithDialect, func::FuncDialect>();
  context.printOpOnDiagnostic(false);
  context.getDiagEngine().registerHandler([](Diagnostic &diagnostic) {
    llvm::errs() << "compiler: " << diagnostic.getLocation() << ": " << diagnostic << "\n";
  });
  for (int i = 1; i < argc; i++)
    if (!perform(argv[i], context))
      return 1;
  return 0;
}

int main(int argc, char **argv) { return compiler_main(argc, argv); }
