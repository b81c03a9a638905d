// What Braid does for an MLIR with assertions, as far as one without them can show it.
//
// It has its own copy of bridge/statistics.cpp, compiled with statistics on. It also
// stands in for the two members of MLIRContext that do nothing without assertions.

#include "braid/instrument.h"
#include "braid/runner.h"

#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Pass.h>
#include <mlir/CAPI/Support.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/Math/IR/Math.h>
#include <mlir/Parser/Parser.h>
#include <mlir/Pass/Pass.h>

extern "C" {
#include "helpers/test.h"
}

using namespace mlir;

static std::atomic<int> depth;

void MLIRContext::enterMultiThreadedExecution() { depth++; }
void MLIRContext::exitMultiThreadedExecution() { depth--; }

namespace {

struct Counts : PassWrapper<Counts, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Counts)
  // MLIR's own constructor of a statistic would leave it as it is.
  Counts() { statistics.push_back(reinterpret_cast<Statistic *>(&runs)); }
  Counts(const Counts &) : Counts() {}
  StringRef getName() const override { return "Counts"; }
  void runOnOperation() override { runs.Value += depth == 1 ? 2 : 1000; }
  llvm::TrackingStatistic runs{"test", "twice", "Two for each run"};
};

int depthOfLoading = -1;

struct NeedsMath : PassWrapper<NeedsMath, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(NeedsMath)
  void getDependentDialects(DialectRegistry &needs) const override {
    needs.insert<math::MathDialect>();
    needs.addExtension(+[](MLIRContext *, math::MathDialect *) { depthOfLoading = depth; });
  }
  void runOnOperation() override {
    if (depth != 1)
      signalPassFailure();
  }
};

struct LoadsLate : PassWrapper<LoadsLate, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(LoadsLate)
  void runOnOperation() override {
    OpPassManager inner;
    inner.addPass(std::make_unique<NeedsMath>());
    if (failed(runPipeline(inner, getOperation())))
      signalPassFailure();
  }
};

// Returns Braid's report of statistics.
std::string run(void (*fill)(PassManager &)) {
  BraidSchedulerOptions scheduling = {};
  scheduling.workers = 4;
  BraidScheduler *scheduler = braid_scheduler_create(&scheduling);
  BraidRunner *runner = braid_runner_create(scheduler, nullptr);
  std::array<char, 4096> report = {};
  BraidReportOptions options = {};
  options.stream = fmemopen(report.data(), report.size(), "w");
  braid_runner_report_statistics(runner, &options);
  {
    MLIRContext context(MLIRContext::Threading::DISABLED);
    context.loadDialect<func::FuncDialect>();
    braid_runner_attach(runner, wrap(&context));
    std::string text;
    for (int i = 0; i < 20; i++)
      text += "func.func @f" + std::to_string(i) + "() { return }\n";
    OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(text, &context);
    PassManager manager(&context);
    fill(manager);
    assert_true(mlirLogicalResultIsSuccess(
        braid_runner_run_manager(runner, wrap(&manager), wrap(module->getOperation()))));
  }
  braid_runner_destroy(runner);
  braid_scheduler_destroy(scheduler);
  fclose(options.stream);
  assert_int_equal(depth, 0);
  return report.data();
}

} // namespace

TEST(clones_count_together_while_mlir_checks_its_threads) {
  std::string report =
      run([](PassManager &manager) { manager.nestAny().addPass(std::make_unique<Counts>()); });
  assert_non_null(strstr(report.c_str(), "(S) 40 twice - Two for each run"));
}

TEST(the_checks_pause_while_a_dialect_is_loaded) {
  run([](PassManager &manager) { manager.addPass(std::make_unique<LoadsLate>()); });
  assert_int_equal(depthOfLoading, 0);
}

int main() {
  const CMUnitTest tests[] = {
      cmocka_unit_test(clones_count_together_while_mlir_checks_its_threads),
      cmocka_unit_test(the_checks_pause_while_a_dialect_is_loaded),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
