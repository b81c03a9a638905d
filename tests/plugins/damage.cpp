// For mlir-opt and braid-opt: a pass that changes the IR in place, in seeded ways that may break
// it, and a dialect whose verifiers can be watched.

#include <braid/io.h>

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/DialectResourceBlobManager.h>
#include <mlir/IR/ExtensibleDialect.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Tools/Plugins/DialectPlugin.h>
#include <mlir/Tools/Plugins/PassPlugin.h>

#include <atomic>
#include <random>

#pragma weak braid_dialect_declare_safe

using namespace mlir;

namespace {

std::atomic<unsigned> numVerified;
auto &strays = *new std::vector<Operation *>;

AsmResourceBlob &blobOf(Operation *op) {
  return *op->getAttrOfType<DenseResourceElementsAttr>("blob").getRawHandle().getBlob();
}

// Does one kind of damage at a time, to an op that it chooses from within `root`.
struct Vandal {
  Operation *root;
  std::mt19937 random;
  Builder builder{root->getContext()};

  template <typename Op = Operation *, typename Test> Op pick(Test test) {
    SmallVector<Op> found;
    root->walk([&](Op op) {
      if (test(op))
        found.push_back(op);
    });
    return found.empty() ? Op() : found[random() % found.size()];
  }

  template <typename Op> Op pick() {
    return pick<Op>([](Op) { return true; });
  }

  Operation *pickNamed(StringRef name) {
    return pick([&](Operation *op) { return op->getName().getStringRef() == name; });
  }

  // A function or a global, but not the pass's own op.
  Operation *pickSymbol() {
    return pick(
        [&](Operation *op) { return op->getParentOp() == root && op->hasAttr("sym_name"); });
  }

  void resultType() {
    if (auto op = pick<arith::AddIOp>())
      op.getResult().setType(builder.getI64Type());
  }

  void argumentType() {
    if (Operation *op = pickNamed("cf.br"))
      op->getSuccessor(0)->getArgument(0).setType(builder.getI64Type());
  }

  void property() {
    if (auto op = pick<arith::ConstantOp>())
      op.getProperties().value = builder.getI8IntegerAttr(1);
  }

  void nativeProperty() {
    if (Operation *op = pickNamed("cf.cond_br"))
      op->setAttr("operandSegmentSizes", builder.getDenseI32ArrayAttr({1, 0, 1}));
  }

  void attribute() {
    if (auto op = pick<arith::AddIOp>())
      op->setDiscardableAttr("dlti.nonsense", builder.getUnitAttr());
  }

  void operand() {
    if (auto op = pick<arith::AddIOp>())
      op->setOperand(0, op.getResult());
  }

  void foreignOperand() {
    auto user = pick<arith::AddIOp>(), other = pick<arith::AddIOp>();
    if (user)
      user->setOperand(1, other.getResult());
  }

  void order() {
    if (auto op = pick<arith::AddIOp>())
      op->moveAfter(op->getNextNode());
  }

  void successor() {
    if (Operation *op = pickNamed("cf.br"))
      op->setSuccessor(&op->getParentRegion()->front(), 0);
  }

  void callee() {
    if (auto op = pick<func::CallOp>())
      op.setCallee("nowhere");
  }

  // The allocator is likely to give the new op the old one's address.
  void recreate() {
    auto op = pick<func::CallOp>([](func::CallOp call) { return call.use_empty(); });
    if (!op)
      return;
    OpBuilder at(op->getNextNode());
    OperationState state(op.getLoc(), op->getName(), op.getOperands(), op.getResultTypes());
    state.addAttribute("callee", SymbolRefAttr::get(at.getContext(), "table"));
    op.erase();
    at.create(state);
  }

  void signature() {
    auto op = pick<func::FuncOp>([](func::FuncOp each) { return each.getNumResults() == 1; });
    if (op)
      op.setType(builder.getFunctionType(op.getArgumentTypes(), builder.getI64Type()));
  }

  void eraseSymbol() {
    if (Operation *op = pickSymbol())
      op->erase();
  }

  void rename() {
    if (auto op = pick<func::FuncOp>())
      op.setSymName(random() % 2 ? "leaf" : "renamed");
  }

  void global() {
    if (Operation *op = pickNamed("memref.global"))
      op->setAttr("type", TypeAttr::get(MemRefType::get({3}, builder.getI32Type())));
  }

  void blockTag() {
    if (auto op = pick<LLVM::BlockTagOp>())
      op.erase();
  }

  LLVM::LLVMStructType namedStruct() const {
    return LLVM::LLVMStructType::getIdentified(root->getContext(), "named");
  }

  // Harmless until the struct is filled.
  void nameStruct() {
    if (auto op = pick<LLVM::ConstantOp>())
      op.getResult().setType(namedStruct());
  }

  void fillStruct() { (void)namedStruct().setBody(builder.getI8Type(), false); }

  void replaceBlob() {
    if (Operation *op = pickNamed("probe.reads_blob"))
      blobOf(op) = HeapAsmResourceBlob::allocateAndCopyInferAlign(ArrayRef<char>{9});
  }

  void overwriteBlob() {
    if (Operation *op = pickNamed("probe.reads_blob"))
      blobOf(op).getMutableData()[0] = 9;
  }

  // The copy outlives the context, so it is never destroyed.
  void strayUser() {
    if (Operation *op = pickNamed("probe.knows_users"))
      strays.push_back(op->getNextNode()->clone());
  }

  void forbidSymbol() {
    if (Operation *op = pickSymbol())
      op->setDiscardableAttr("probe.forbidden", builder.getUnitAttr());
  }

  void forbid() { root->setDiscardableAttr("probe.forbidden", builder.getUnitAttr()); }

  void moduleAttribute() { root->setDiscardableAttr("no_dialect", builder.getUnitAttr()); }

  void harmless() {
    if (auto op = pick<arith::ConstantOp>())
      op->setDiscardableAttr("probe.mark", builder.getI64IntegerAttr(uint32_t(random())));
  }

  void nothing() {}
};

const std::pair<StringRef, void (Vandal::*)()> kinds[] = {
    {"result-type", &Vandal::resultType},
    {"argument-type", &Vandal::argumentType},
    {"property", &Vandal::property},
    {"native-property", &Vandal::nativeProperty},
    {"attribute", &Vandal::attribute},
    {"operand", &Vandal::operand},
    {"foreign-operand", &Vandal::foreignOperand},
    {"order", &Vandal::order},
    {"successor", &Vandal::successor},
    {"callee", &Vandal::callee},
    {"recreate", &Vandal::recreate},
    {"signature", &Vandal::signature},
    {"erase-symbol", &Vandal::eraseSymbol},
    {"rename", &Vandal::rename},
    {"global", &Vandal::global},
    {"block-tag", &Vandal::blockTag},
    {"name-struct", &Vandal::nameStruct},
    {"fill-struct", &Vandal::fillStruct},
    {"replace-blob", &Vandal::replaceBlob},
    {"overwrite-blob", &Vandal::overwriteBlob},
    {"stray-user", &Vandal::strayUser},
    {"forbid-symbol", &Vandal::forbidSymbol},
    {"forbid", &Vandal::forbid},
    {"module-attribute", &Vandal::moduleAttribute},
    {"harmless", &Vandal::harmless},
    {"nothing", &Vandal::nothing},
};

// Follows the entry for its step in the op's attribute `probe.steps`, which maps steps to kinds.
// The op's `probe.seed` chooses the victim, and `probe.lies` a step that claims to change nothing.
struct Damage : PassWrapper<Damage, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Damage)
  Damage() = default;
  Damage(const Damage &other) : PassWrapper(other) {}
  StringRef getArgument() const override { return "damage"; }
  Option<std::string> step{*this, "step"};

  void runOnOperation() override {
    Operation *op = getOperation();
    if (isa<ModuleOp>(op))
      emitRemark(op->getLoc()) << "step " << step;
    auto steps = op->getAttrOfType<DictionaryAttr>("probe.steps");
    auto kind = steps ? steps.getAs<StringAttr>(step) : nullptr;
    if (!kind)
      return;
    auto seed = op->getAttrOfType<IntegerAttr>("probe.seed");
    Vandal vandal{op, std::mt19937(seed ? seed.getInt() : 0)};
    const auto *found = llvm::find_if(kinds, [&](auto &each) { return each.first == kind; });
    if (found == std::end(kinds))
      llvm::report_fatal_error("no such kind of damage");
    (vandal.*found->second)();
    if (op->getAttr("probe.lies") == vandal.builder.getStringAttr(step))
      markAllAnalysesPreserved();
  }
};

struct Count : PassWrapper<Count, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Count)
  StringRef getArgument() const override { return "count-verified"; }

  void runOnOperation() override {
    emitRemark(getOperation().getLoc()) << "verified " << numVerified.exchange(0);
    markAllAnalysesPreserved();
  }
};

// Rejects the op if its module, or the symbol that it names, is forbidden.
LogicalResult verifyLooksOut(Operation *op) {
  Operation *seen = op->getParentOfType<ModuleOp>();
  if (auto name = op->getAttrOfType<SymbolRefAttr>("at"))
    seen = SymbolTable::lookupSymbolIn(seen, name);
  if (seen && !seen->hasAttr("probe.forbidden"))
    return success();
  return op->emitOpError("sees what is forbidden");
}

LogicalResult verifyBlob(Operation *op) {
  int first = static_cast<unsigned char>(blobOf(op).getData()[0]);
  return first == 0 ? success() : op->emitOpError("has a blob that begins with ") << first;
}

LogicalResult verifyUsers(Operation *op) {
  bool hasStray = llvm::any_of(op->getUsers(), [](Operation *user) { return !user->getBlock(); });
  return hasStray ? op->emitOpError("has a user in no block") : success();
}

void addOps(MLIRContext *, DynamicDialect *dialect) {
  auto add = [&](StringRef name, LogicalResult (*verify)(Operation *)) {
    dialect->registerDynamicOp(
        DynamicOpDefinition::get(name, dialect, verify, [](Operation *) { return success(); }));
  };
  add("looks_out", verifyLooksOut);
  add("reads_blob", verifyBlob);
  add("knows_users", verifyUsers);
  add("counts", [](Operation *) { return success(++numVerified > 0); });
  add("warns", [](Operation *op) {
    emitWarning(op->getLoc(), "valid, but odd");
    return success();
  });
}

// The two are alike, but Braid is told nothing of the second.
void addDialects(DialectRegistry *registry) {
  registry->insertDynamic("probe", addOps);
  registry->insertDynamic("stranger", addOps);
  if (braid_dialect_declare_safe)
    braid_dialect_declare_safe("probe", BRAID_DIALECT_VERIFIES_LOCALLY, nullptr);
}

} // namespace

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "damage", "1", [] {
            PassRegistration<Damage>();
            PassRegistration<Count>();
          }};
}

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "damage", "1", addDialects};
}
