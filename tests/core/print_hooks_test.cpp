// A host of libbraid.so, with a dialect of which nothing is declared. Its threads print at once.

#include "braid/runner.h"
#include "braid/scheduler.h"

#include <mlir/CAPI/IR.h>
#include <mlir/IR/Builders.h>
#include <mlir/IR/DialectImplementation.h>
#include <mlir/IR/OpImplementation.h>

#include <atomic>
#include <thread>

// cmocka defines macros, such as fail(), that the headers above cannot bear.
extern "C" {
#include "helpers/test.h"
}

using namespace mlir;

namespace {

enum Hook : uint8_t { TYPE, ATTRIBUTE, OP, UNKNOWN_OP, ALIAS, VALUE_NAME, RESOURCES, HOOK_COUNT };

std::atomic<int> present, meetings, calls[HOOK_COUNT];

void linger(Hook hook) {
  calls[hook]++;
  meetings += present++ > 0;
  std::this_thread::sleep_for(std::chrono::microseconds(200));
  present--;
}

struct ShyType : Type::TypeBase<ShyType, Type, TypeStorage> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ShyType)
  using Base::Base;
  static constexpr StringLiteral name = "shy.type";
};

struct ShyAttr : Attribute::AttrBase<ShyAttr, Attribute, AttributeStorage> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ShyAttr)
  using Base::Base;
  static constexpr StringLiteral name = "shy.attr";
};

struct ShyOp : Op<ShyOp, OpTrait::OneResult, OpAsmOpInterface::Trait> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ShyOp)
  using Op::Op;
  static StringRef getOperationName() { return "shy.op"; }
  static ArrayRef<StringRef> getAttributeNames() { return {}; }
  void print(OpAsmPrinter &printer) {
    linger(OP);
    printer << ' ' << ShyAttr::get(getContext()) << " : " << getOperation()->getResult(0).getType();
  }
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): so an op gives an interface
  void getAsmResultNames(OpAsmSetValueNameFn setName) {
    linger(VALUE_NAME);
    setName(getOperation()->getResult(0), "shy");
  }
};

struct Hooks : OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;
  AliasResult getAlias(Attribute, raw_ostream &) const override { return AliasResult::NoAlias; }
  AliasResult getAlias(Type, raw_ostream &out) const override {
    linger(ALIAS);
    out << "coy";
    return AliasResult::FinalAlias;
  }
  void buildResources(Operation *, const SetVector<AsmDialectResourceHandle> &,
                      AsmResourceBuilder &) const override {
    linger(RESOURCES);
  }
};

struct ShyDialect : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ShyDialect)
  static StringRef getDialectNamespace() { return "shy"; }
  explicit ShyDialect(MLIRContext *context) : Dialect("shy", context, TypeID::get<ShyDialect>()) {
    // NOLINTBEGIN(clang-analyzer-core.StackAddressEscape): in MLIR's headers
    addTypes<ShyType>();
    addAttributes<ShyAttr>();
    // NOLINTEND(clang-analyzer-core.StackAddressEscape)
    addOperations<ShyOp>();
    addInterfaces<Hooks>();
    allowUnknownOperations();
  }
  llvm::unique_function<void(Operation *, OpAsmPrinter &)>
  getOperationPrinter(Operation *) const override {
    return [](Operation *, OpAsmPrinter &) { linger(UNKNOWN_OP); };
  }
  void printType(Type, DialectAsmPrinter &printer) const override {
    linger(TYPE);
    printer << word();
  }
  void printAttribute(Attribute, DialectAsmPrinter &printer) const override {
    linger(ATTRIBUTE);
    printer << "attr";
  }
  virtual StringRef word() const { return "type"; } // lies past the end of Dialect's table
};

std::string printEverything(MLIRContext &context) {
  OperationState state(UnknownLoc::get(&context), "shy.op");
  state.addTypes(ShyType::get(&context));
  OwningOpRef<Operation *> op = Operation::create(state);
  std::string text;
  llvm::raw_string_ostream out(text);
  op.get()->print(out);
  op = Operation::create(OperationState(UnknownLoc::get(&context), "shy.unknown"));
  op.get()->print(out);
  out << ShyType::get(&context) << ' ' << ShyAttr::get(&context);
  return text;
}

void checkTurns(bool loadsFirst) {
  BraidScheduler *scheduler = braid_scheduler_create(nullptr);
  BraidRunner *runner = braid_runner_create(scheduler, nullptr);
  {
    MLIRContext context(MLIRContext::Threading::DISABLED);
    if (loadsFirst)
      context.loadDialect<ShyDialect>();
    braid_runner_attach(runner, wrap(&context));
    context.loadDialect<ShyDialect>();
    std::array<std::string, 4> texts;
    std::vector<std::thread> threads;
    threads.reserve(texts.size());
    for (std::string &text : texts)
      threads.emplace_back([&] {
        for (int i = 0; i < 10; i++)
          text = printEverything(context);
      });
    for (std::thread &thread : threads)
      thread.join();
    for (const std::string &text : texts)
      assert_string_equal(
          text.c_str(),
          "!coy = !shy.type\n%shy = shy.op #shy.attr : !coy\nshy.unknown\n!shy.type #shy.attr");
  }
  assert_int_equal(meetings, 0);
  for (std::atomic<int> &count : calls)
    assert_true(count.exchange(0) > 0);
  braid_runner_destroy(runner);
  braid_scheduler_destroy(scheduler);
}

TEST(a_dialect_that_is_loaded_takes_turns) { checkTurns(true); }

TEST(a_dialect_that_loads_later_takes_turns) { checkTurns(false); }

} // namespace

int main() {
  const CMUnitTest tests[] = {
      cmocka_unit_test(a_dialect_that_is_loaded_takes_turns),
      cmocka_unit_test(a_dialect_that_loads_later_takes_turns),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
