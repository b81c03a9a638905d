#include "bridge/context.h"

#include "bridge/buffered_stream.h"
#include "release_core.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/ThreadPool.h>
#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Support.h>
#include <mlir/IR/AsmState.h>
#include <mlir/IR/Diagnostics.h>
#include <mlir/IR/Verifier.h>
#include <mlir/Interfaces/FunctionInterfaces.h>

using namespace mlir;

namespace {

std::optional<RegisteredOperationName> lookUp(MlirIdentifier name) {
  return RegisteredOperationName::lookup(unwrap(name), unwrap(name).getContext());
}

} // namespace

bool braid__context_is_multithreaded(MlirContext context) {
  return unwrap(context)->isMultithreadingEnabled();
}

bool braid__context_has_action_handler(MlirContext context) {
  return unwrap(context)->hasActionHandler();
}

bool braid__context_show_ops_in_diagnostics(MlirContext context, bool shows) {
  bool before = unwrap(context)->shouldPrintOpOnDiagnostic();
  unwrap(context)->printOpOnDiagnostic(shows);
  return before;
}

bool braid__context_has_loaded(MlirContext context, MlirStringRef dialect) {
  return unwrap(context)->getLoadedDialect(unwrap(dialect)) != nullptr;
}

unsigned braid__edit_distance(MlirStringRef a, MlirStringRef b) {
  return unwrap(a).edit_distance(unwrap(b));
}

bool braid__context_can_load(MlirContext context, MlirStringRef dialect) {
  return static_cast<bool>(
      unwrap(context)->getDialectRegistry().getDialectAllocator(unwrap(dialect)));
}

bool braid__name_is_registered(MlirIdentifier name) { return lookUp(name).has_value(); }

bool braid__name_is_isolated(MlirIdentifier name) {
  auto registered = lookUp(name);
  return registered && registered->hasTrait<OpTrait::IsIsolatedFromAbove>();
}

void braid__context_enter_threads(MlirContext context) {
  unwrap(context)->enterMultiThreadedExecution();
}

void braid__context_exit_threads(MlirContext context) {
  unwrap(context)->exitMultiThreadedExecution();
}

bool braid__llvm_flag_is_given(const char *name) {
  llvm::cl::Option *flag = llvm::cl::getRegisteredOptions().lookup(name);
  return flag && flag->getNumOccurrences() > 0;
}

bool braid__op_is_module(MlirOperation op) { return isa<ModuleOp>(unwrap(op)); }

MlirOperation braid__function_stub(MlirOperation function) {
  auto original = cast<FunctionOpInterface>(unwrap(function));
  Location location = original.getLoc();
  Operation *stub = original->cloneWithoutRegions();
  Block &entry = stub->getRegion(0).emplaceBlock();
  for (BlockArgument argument : original.getArguments())
    entry.addArgument(argument.getType(), argument.getLoc());
  auto builder = OpBuilder::atBlockEnd(&entry);
  OperationState exit(location, (stub->getName().getDialectNamespace() + ".return").str());
  ArrayRef<Type> types = original.getResultTypes();
  if (!types.empty() && original.getContext()->getLoadedDialect("llvm"))
    exit.name = OperationName("llvm.unreachable", original.getContext());
  else if (!types.empty())
    exit.addOperands(
        UnrealizedConversionCastOp::create(builder, location, types, ValueRange()).getResults());
  builder.create(exit);
  return wrap(stub);
}

MlirOperation braid__op_clone_empty(MlirOperation op) {
  Operation *shell = unwrap(op)->cloneWithoutRegions();
  shell->getRegion(0).emplaceBlock();
  return wrap(shell);
}

MlirOperation braid__region_parent(void *region) {
  return wrap(static_cast<Region *>(region)->getParentOp());
}

void braid__emit_unsupported(MlirOperation op, MlirStringRef pass) {
  unwrap(op)->emitOpError(braid::release::unsupportedMessage(unwrap(pass)));
}

void braid__op_set_location(MlirOperation op, MlirLocation location) {
  unwrap(op)->setLoc(unwrap(location));
}

bool braid__op_verify(MlirOperation op, bool recursive) {
  return succeeded(verify(unwrap(op), recursive));
}

// MLIR's walk would make an indirect call for each op.
uint64_t braid__op_count(MlirOperation op) {
  uint64_t count = 1;
  for (Region &region : unwrap(op)->getRegions())
    for (Block &block : region)
      for (Operation &inner : block)
        count += inner.getNumRegions() ? braid__op_count(wrap(&inner)) : 1;
  return count;
}

void braid__print_reproducer(MlirOperation op, MlirStringRef pipeline, bool disable_threading,
                             bool verify_each, MlirStringCallback write, void *data) {
  braid::BufferedStream stream(write, data);
  AsmState state(unwrap(op));
  state.attachResourcePrinter("mlir_reproducer", [&](Operation *, AsmResourceBuilder &resource) {
    resource.buildString("pipeline", unwrap(pipeline));
    resource.buildBool("disable_threading", disable_threading);
    resource.buildBool("verify_each", verify_each);
  });
  unwrap(op)->print(stream, state);
}

void braid__emit(MlirLocation location, MlirDiagnosticSeverity severity, const char *message) {
  if (severity == MlirDiagnosticError)
    emitError(unwrap(location), message);
  else if (severity == MlirDiagnosticWarning)
    emitWarning(unwrap(location), message);
  else
    emitRemark(unwrap(location), message);
}

void braid__emit_with_note(MlirLocation location, const char *error, const char *note) {
  emitError(unwrap(location), error).attachNote() << Twine(note);
}

void braid__emit_op_error(MlirOperation op, const char *message) {
  unwrap(op)->emitOpError(message);
}

MlirLlvmThreadPool braid__llvm_pool_create(unsigned threads) {
  return wrap(new llvm::DefaultThreadPool(llvm::hardware_concurrency(threads)));
}
