// C++ hosts and passes: MLIR's instrumentation, dynamic managers, braid.hpp, and the thread pool.

#include "braid/braid.hpp"
#include "braid/instrument.h"
#include "plugins/cpp_passes.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/ThreadPool.h>
#include <mlir-c/RegisterEverything.h>
#include <mlir/IR/BuiltinDialect.h>
#include <mlir/IR/DialectResourceBlobManager.h>
#include <mlir/IR/Threading.h>
#include <mlir/Parser/Parser.h>

#include <csignal>
#include <mutex>
#include <thread>
#include <unistd.h>

// cmocka defines macros, such as fail(), that the headers above cannot bear.
extern "C" {
#include "helpers/test.h"
}

using namespace mlir;

namespace {

constexpr int numFunctions = 16;

// A context with a module of functions, and a runner for it.
struct Host {
  explicit Host(unsigned workers, bool attaches = true) {
    BraidSchedulerOptions options = {};
    options.workers = workers;
    options.seed = workers > 1 ? 7 : 0;
    scheduler = braid_scheduler_create(&options);
    runner = braid_runner_create(scheduler, nullptr);
    DialectRegistry registry;
    mlirRegisterAllDialects(wrap(&registry));
    context.appendDialectRegistry(registry);
    std::string source;
    for (int i = 0; i < numFunctions; i++)
      source += "func.func @f" + std::to_string(i) + "() { %0 = arith.constant 1 : i8 return }\n";
    module = parseSourceString<ModuleOp>(source, &context);
    if (attaches)
      braid_runner_attach(runner, wrap(&context));
    context.getDiagEngine().registerHandler(
        [this](Diagnostic &each) { said += each.str() + "\n"; });
  }
  ~Host() {
    braid_runner_destroy(runner);
    braid_scheduler_destroy(scheduler);
  }

  bool run(PassManager &manager) {
    return mlirLogicalResultIsSuccess(
        braid_runner_run_manager(runner, wrap(&manager), wrap(module->getOperation())));
  }

  BraidScheduler *scheduler;
  BraidRunner *runner;
  MLIRContext context{MLIRContext::Threading::DISABLED};
  OwningOpRef<ModuleOp> module;
  std::string said;
};

// A pass that is a function.
struct Lambda : PassWrapper<Lambda, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Lambda)
  explicit Lambda(std::function<void(Lambda &)> body) : body(std::move(body)) {}
  void runOnOperation() override { body(*this); }
  SmallVector<Operation *> children() {
    return llvm::to_vector(llvm::make_pointer_range(getOperation()->getRegion(0).getOps()));
  }

  using PassWrapper::getContext, PassWrapper::getOperation, PassWrapper::runPipeline;
  std::function<void(Lambda &)> body;
};

bool runBody(Host &host, std::function<void(Lambda &)> body) {
  PassManager manager(&host.context);
  manager.addPass(std::make_unique<Lambda>(std::move(body)));
  return host.run(manager);
}

OpPassManager parse(StringRef text) {
  OpPassManager pipeline;
  CHECK(succeeded(parsePassPipeline(text, pipeline)));
  return pipeline;
}

std::string symbolOf(Operation *op) {
  auto symbol = op->getAttrOfType<StringAttr>("sym_name");
  return symbol ? symbol.str() : "";
}

// Instrumentation

// MLIR holds a lock around each hook, but ThreadSanitizer cannot see that one.
std::mutex hookMutex;

struct HookStream : llvm::raw_ostream {
  HookStream() : raw_ostream(/*unbuffered=*/true) {}
  void write_impl(const char *bytes, size_t size) override {
    std::lock_guard<std::mutex> lock(hookMutex);
    text.append(bytes, size);
  }
  uint64_t current_pos() const override { return 0; }

  std::string text;
};

struct Recorder : PassInstrumentation {
  explicit Recorder(std::vector<std::string> &events) : events(events) {}

  static std::string describe(const Pass *pass) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    const_cast<Pass *>(pass)->printAsTextualPipeline(stream);
    return text;
  }
  void note(const Twine &what, std::optional<OperationName> name,
            const PipelineParentInfo &parent) {
    note(what + " " + (name ? name->getStringRef() : "any") + " under " +
         describe(parent.parentPass));
  }
  void note(const Twine &what, Operation *op) { note(what + " @" + symbolOf(op)); }

  void note(const Twine &event) {
    std::lock_guard<std::mutex> lock(hookMutex);
    events.push_back(event.str());
  }

  void runBeforePipeline(std::optional<OperationName> name, const PipelineParentInfo &in) override {
    note("before", name, in);
  }
  void runAfterPipeline(std::optional<OperationName> name, const PipelineParentInfo &in) override {
    note("after", name, in);
  }
#if LLVM_VERSION_MAJOR >= 22
  void failPass(Pass *pass) { signalPassFailure(pass); }
#else
  void failPass(Pass *) {} // no hook can
#endif

  void runBeforePass(Pass *pass, Operation *op) override {
    note("before " + describe(pass), op);
    if (pass->getArgument() == "sccp" && symbolOf(op) == "f3")
      failPass(pass);
  }
  void runAfterPass(Pass *pass, Operation *op) override {
    note("after " + describe(pass), op);
    if (pass->getArgument() == "sccp" && symbolOf(op) == "f5")
      failPass(pass);
  }
  void runAfterPassFailed(Pass *pass, Operation *op) override {
    note("failed " + describe(pass), op);
  }
  void runBeforeAnalysis(StringRef name, TypeID, Operation *op) override {
    note("before " + name, op);
  }
  void runAfterAnalysis(StringRef name, TypeID, Operation *op) override {
    note("after " + name, op);
  }

  std::vector<std::string> &events;
};

// Zero workers means MLIR's own pass manager, on one thread.
std::string eventsOf(StringRef pipeline, unsigned workers, bool sorted) {
  Host host(std::max(workers, 1U), workers > 0);
  std::vector<std::string> events;
  PassManager manager(&host.context, "builtin.module");
  CHECK(succeeded(parsePassPipeline(pipeline, manager)));
  manager.addInstrumentation(std::make_unique<Recorder>(events));
  bool passed = workers ? host.run(manager) : succeeded(manager.run(*host.module));
  if (sorted)
    llvm::sort(events);
  return llvm::join(events, "\n") + (passed ? "\nsuccess" : "\nfailure");
}

TEST(instrumentation_is_called_as_mlir_calls_it) {
  for (StringRef pipeline :
       {"cse,func.func(cse),func.func(canonicalize),any(cse),llvm.func(cse)",
        "cpp-fan{pipeline=cse,cpp-say},cpp-keep{pipeline={func.func(cse),func.func(cse)}}",
        "func.func(braid-spin{us=1},cpp-say{fail-at=f2},sccp,cse),cse", "cpp-fan,cpp-set"}) {
    std::string expected = eventsOf(pipeline, 0, false);
    assert_contains(expected.c_str(), " under ");
    assert_string_equal(eventsOf(pipeline, 1, false).c_str(), expected.c_str());
    assert_string_equal(eventsOf(pipeline, 4, true).c_str(), eventsOf(pipeline, 0, true).c_str());
  }
}

// A report of timing, without the times.
struct RowNames : OutputStrategy {
  using OutputStrategy::OutputStrategy;
  void printHeader(const TimeRecord &) override {}
  void printFooter() override {}
  void printTime(const TimeRecord &, const TimeRecord &) override {}
  void printListEntry(StringRef, const TimeRecord &, const TimeRecord &, bool) override {}
  void printTreeEntry(unsigned indent, StringRef name, const TimeRecord &,
                      const TimeRecord &) override {
    os.indent(indent + 2) << name << "\n";
  }
  void printTreeEntryEnd(unsigned, bool) override {}
};

TEST(mlirs_own_timing_and_printing_work) {
  Host host(4);
  HookStream dumpStream;
  std::string report;
  llvm::raw_string_ostream reportStream(report);
  {
    PassManager manager(&host.context, "builtin.module");
    CHECK(succeeded(parsePassPipeline("func.func(cse),cpp-fan{pipeline=sccp}", manager)));
    auto timing = std::make_unique<DefaultTimingManager>();
    timing->setEnabled(true);
    timing->setOutput(std::make_unique<RowNames>(reportStream));
    manager.enableTiming(std::move(timing));
    manager.enableIRPrinting([](Pass *, Operation *) { return false; },
                             [](Pass *, Operation *) { return true; }, false, false, false,
                             dumpStream);
    assert_true(host.run(manager));
  }
  assert_int_equal(StringRef(dumpStream.text).count("IR Dump After CSE"), numFunctions);
  assert_contains(report.c_str(), "  'func.func' Pipeline\n");
  assert_contains(report.c_str(), "  SCCP\n");
}

TEST(timing_leaves_a_run_parallel) {
  Host host(4);
  std::string report;
  llvm::raw_string_ostream reportStream(report);
  auto timing = std::make_unique<DefaultTimingManager>();
  timing->setEnabled(true);
  timing->setOutput(std::make_unique<RowNames>(reportStream));
  PassManager manager(&host.context);
  manager.enableTiming(std::move(timing));
  bool isParallel = false;
  manager.addPass(std::make_unique<Lambda>(
      [&](Lambda &pass) { isParallel = pass.getContext().isMultithreadingEnabled(); }));
  assert_true(host.run(manager) && isParallel);
}

// A manager's other settings

struct StringReproducer : ReproducerStream {
  explicit StringReproducer(llvm::raw_ostream &stream) : stream(stream) {}
  StringRef description() override { return "a string"; }
  llvm::raw_ostream &os() override { return stream; }
  llvm::raw_ostream &stream;
};

using Setting = std::function<void(PassManager &, llvm::raw_ostream &)>;

// All that two runs of a manager write, say and leave. The setting is made with threads off.
std::string outcomeOf(StringRef pipeline, const Setting &setting, bool onBraid, bool attaches) {
  Host host(4, false);
  std::string text;
  llvm::raw_string_ostream stream(text);
  ScopedDiagnosticHandler listener(&host.context, [&](Diagnostic &each) {
    stream << each.getLocation() << each << "\n";
    for (Diagnostic &note : each.getNotes())
      stream << note << "\n";
  });
  PassManager manager(&host.context, "builtin.module");
  CHECK(succeeded(parsePassPipeline(pipeline, manager)));
  setting(manager, stream);
  if (attaches)
    braid_runner_attach(host.runner, wrap(&host.context));
  for (int run = 0; run < 2; run++)
    stream << ((onBraid ? host.run(manager) : succeeded(manager.run(*host.module))) ? "+" : "-");
  stream << *host.module;
  return text;
}

void assertLikeMlir(StringRef pipeline, const Setting &setting, const char *part) {
  std::string expected = outcomeOf(pipeline, setting, false, false);
  assert_contains(expected.c_str(), part);
  assert_string_equal(outcomeOf(pipeline, setting, true, false).c_str(), expected.c_str());
  std::string threaded = outcomeOf(pipeline, setting, true, true);
  const std::string flag = "disable_threading: false";
  for (size_t at = 0; (at = threaded.find(flag)) != std::string::npos;)
    threaded.replace(at, flag.size(), "disable_threading: true");
  assert_string_equal(threaded.c_str(), expected.c_str());
}

Setting reproducer(bool isLocal) {
  return [isLocal](PassManager &manager, llvm::raw_ostream &stream) {
    manager.enableCrashReproducerGeneration(
        [&stream](std::string &) { return std::make_unique<StringReproducer>(stream); }, isLocal);
  };
}

TEST(a_reproducer_is_mlirs) {
  assertLikeMlir("func.func(cse),func.func(canonicalize,cpp-say{fail-at=f9,f4})", reproducer(false),
                 "while executing [`");
  assertLikeMlir("func.func(canonicalize,cpp-say{fail-at=f15})", reproducer(true),
                 "pipeline: \"builtin.module(func.func(cpp-say");
  assertLikeMlir("func.func(cse)", reproducer(false), "++");
}

TEST(a_reproducer_goes_to_its_file) {
  SmallString<64> path;
  CHECK(!llvm::sys::fs::createTemporaryFile("reproducer", "mlir", path));
  Host host(4);
  PassManager manager(&host.context);
  CHECK(succeeded(parsePassPipeline("func.func(cpp-say{fail-at=f3})", manager)));
  manager.enableCrashReproducerGeneration(path);
  assert_false(host.run(manager));
  std::string text = (*llvm::MemoryBuffer::getFile(path))->getBuffer().str();
  CHECK(!llvm::sys::fs::remove(path));
  assert_contains(text.c_str(), "func.func @f15");
  assert_contains(text.c_str(), "disable_threading: false");
}

TEST(with_a_reproducer_a_crash_only_fails_the_run) {
  if (BRAID_SANITIZED) // what the crashed frames held is lost, as in MLIR
    skip();
  for (bool isLocal : {false, true})
    assertLikeMlir(
        "func.func(canonicalize)",
        [isLocal](PassManager &manager, llvm::raw_ostream &stream) {
          manager.nest("func.func").addPass(std::make_unique<Lambda>([](Lambda &pass) {
            if (symbolOf(pass.getOperation()) == "f6")
              std::raise(SIGSEGV);
          }));
          reproducer(isLocal)(manager, stream);
        },
        "operation: @f6");
}

TEST(ir_printing_is_in_order) {
  assertLikeMlir(
      "func.func(cse,cpp-resource),cpp-fan{pipeline=canonicalize}",
      [](PassManager &manager, llvm::raw_ostream &stream) {
        auto always = [](Pass *, Operation *) { return true; };
        manager.enableIRPrinting(always, always, true, false, false, stream);
      },
      "IR Dump After CSE");
}

TEST(statistics_are_reported) {
  auto report = [](bool onBraid) {
    Host host(4, onBraid);
    PassManager manager(&host.context);
    CHECK(succeeded(parsePassPipeline("func.func(cse)", manager)));
    manager.enableStatistics();
    FILE *file = tmpfile();
    int original = dup(STDERR_FILENO);
    if (!file || original < 0)
      abort();
    int descriptor = fileno(file);
    if (descriptor < 0 || dup2(descriptor, STDERR_FILENO) < 0)
      abort();
    bool passed = onBraid ? host.run(manager) : succeeded(manager.run(*host.module));
    dup2(original, STDERR_FILENO);
    close(original);
    std::string text(4096, '\0');
    CHECK(passed && pread(descriptor, text.data(), text.size() - 1, 0) > 0 && fclose(file) == 0);
    return text;
  };
  assert_contains(report(false).c_str(), "Pass statistics report");
  assert_string_equal(report(true).c_str(), report(false).c_str());
}

TEST(a_manager_that_runs_again_is_not_initialized_again) {
  assertLikeMlir(
      "cpp-stamp,cpp-keep{pipeline=cpp-stamp},func.func(cpp-stamp,cpp-keep{pipeline={"
      "cpp-keep{pipeline=cpp-stamp}}},cpp-keep{brief=heap pipeline=cpp-stamp})",
      [](PassManager &, llvm::raw_ostream &) {}, "blob_1");
}

// Resources

Attribute makeResource(MLIRContext *context) {
  return DenseI8ResourceElementsAttr::get(
      RankedTensorType::get({1}, IntegerType::get(context, 8)), "blob",
      HeapAsmResourceBlob::allocateAndCopyInferAlign(ArrayRef<int8_t>{1}));
}

std::string nameOf(Attribute resource) {
  return cast<DenseResourceElementsAttr>(resource).getRawHandle().getKey().str();
}

std::string resourceOn(Operation *op, StringRef attribute) {
  return nameOf(op->getAttr(attribute));
}

TEST(a_pass_may_hold_a_lock_while_it_makes_a_resource) {
  Host host(2);
  assert_true(runBody(host, [](Lambda &pass) {
    std::mutex mutex;
    std::atomic<bool> secondHasLock = false;
    SmallVector<Operation *> ops = pass.children();
    parallelFor(&pass.getContext(), 0, 2, [&](size_t index) {
      if (index == 0)
        AWAIT(secondHasLock);
      std::lock_guard<std::mutex> lock(mutex);
      secondHasLock = true;
      ops[index]->setAttr("cpp.data", makeResource(&pass.getContext()));
    });
    CHECK(resourceOn(ops[0], "cpp.data") == "blob" && resourceOn(ops[1], "cpp.data") == "blob_1");
  }));
}

// The process is idle for longer than a deadlock takes to be found.
TEST(a_task_waits_for_an_earlier_one_that_sleeps) {
  Host host(3);
  assert_true(runBody(host, [](Lambda &pass) {
    auto nap = [] { std::this_thread::sleep_for(std::chrono::milliseconds(1800)); };
    parallelFor(&pass.getContext(), 0, 3, [&](size_t index) {
      if (index == 0)
        nap();
      else if (index == 1)
        std::thread([&] { nap(), nap(); }).join();
      CHECK(nameOf(makeResource(&pass.getContext())) ==
            (index ? "blob_" + std::to_string(index) : "blob"));
    });
  }));
}

// Whenever Braid looks, the first unfinished task sleeps on a lock. But it is never the same task.
TEST(tasks_that_block_one_after_another_are_no_deadlock) {
  Host host(2);
  assert_true(runBody(host, [](Lambda &pass) {
    constexpr size_t count = 8;
    std::mutex gates[count];
    std::atomic<bool> areShut = false;
    std::thread keeper([&] {
      for (std::mutex &gate : gates)
        gate.lock();
      areShut = true;
      for (std::mutex &gate : gates) {
        std::this_thread::sleep_for(std::chrono::milliseconds(220));
        gate.unlock();
      }
    });
    AWAIT(areShut);
    braid::Fork fork(pass);
    for (size_t i = 0; i <= count; i++)
      fork.spawn(
          [&, i] {
            if (i < count)
              std::lock_guard<std::mutex> passage(gates[i]);
            CHECK(nameOf(makeResource(&pass.getContext())) ==
                  (i ? "blob_" + std::to_string(i) : "blob"));
            return success();
          },
          /*cost=*/i < count ? 1000 : 100000);
    CHECK(succeeded(fork.wait()));
    keeper.join();
  }));
}

// The last task comes to the manager first. A serial run initializes it for the second.
TEST(a_shared_manager_makes_its_resource_in_the_turn_of_its_first_call) {
  static std::atomic<bool> isInitializing;
  static std::string name;
  struct Stamp : Lambda {
    Stamp() : Lambda([](Lambda &) {}) {}
    LogicalResult initialize(MLIRContext *context) override {
      isInitializing = true;
      name = nameOf(makeResource(context));
      return success();
    }
  };
  Host host(4);
  assert_true(runBody(host, [](Lambda &pass) {
    OpPassManager shared;
    shared.addPass(std::make_unique<Stamp>());
    SmallVector<Operation *> ops = pass.children();
    parallelFor(&pass.getContext(), 0, 3, [&](size_t index) {
      if (index < 2)
        AWAIT(isInitializing);
      if (index == 0)
        makeResource(&pass.getContext());
      else
        CHECK(succeeded(pass.runPipeline(shared, ops[index])));
      if (index == 1)
        CHECK(nameOf(makeResource(&pass.getContext())) == "blob_2");
    });
  }));
  assert_string_equal(name.c_str(), "blob_1");
}

// The first op's own resource comes before that of the pipeline, whichever task plans that.
TEST(a_c_pass_is_constructed_in_its_turn) {
  static BraidPassDef stamp = {};
  stamp.name = "stamp";
  stamp.construct = [](BraidPass *pass, void *) {
    return const_cast<void *>(makeResource(unwrap(braid_pass_context(pass))).getAsOpaquePointer());
  };
  stamp.run = [](BraidPass *, MlirOperation op, void *data) {
    unwrap(op)->setAttr("cpp.stamp", Attribute::getFromOpaquePointer(data));
  };
  Host host(4);
  BraidPipeline *undeclared = braid_pipeline_create(wrap(StringRef("any")));
  braid_pipeline_add_pass(undeclared, braid_pass_create(&stamp));
  assert_true(runBody(host, [&](Lambda &pass) {
    std::atomic<bool> isPlanned = false;
    SmallVector<Operation *> ops = pass.children();
    parallelFor(&pass.getContext(), 0, 2, [&](size_t index) {
      if (index == 0) {
        AWAIT(isPlanned);
        ops[0]->setAttr("cpp.data", makeResource(&pass.getContext()));
      }
      CHECK(mlirLogicalResultIsSuccess(braid_run_pipeline(
          braid_pass_of(wrap(static_cast<Pass *>(&pass))), undeclared, wrap(ops[index]))));
      isPlanned = true;
    });
    CHECK(resourceOn(ops[0], "cpp.data") == "blob" && resourceOn(ops[0], "cpp.stamp") == "blob_1");
  }));
  braid_pipeline_destroy(undeclared);
}

// Managers that a pass runs

std::atomic<int> constructions;

void *countConstruction(BraidPass *, void *) {
  constructions++;
  return nullptr;
}

TEST(a_shared_manager_is_planned_once) {
  static BraidPassDef counted = {};
  counted.name = "counted";
  counted.construct = countConstruction;
  counted.run = [](BraidPass *, MlirOperation, void *) {};
  Host host(4);
  assert_true(runBody(host, [](Lambda &pass) {
    OpPassManager shared = parse("cse");
    shared.addPass(std::unique_ptr<Pass>(unwrap(braid_pass_create(&counted))));
    auto run = [&](Operation *op) { CHECK(succeeded(pass.runPipeline(shared, op))); };
    parallelForEach(&pass.getContext(), pass.children(), run);
    llvm::for_each(pass.children(), run);
  }));
  assert_int_equal(constructions, 1);
}

// Counts its living instances, and adds a number to a sum.
struct Adder : PassWrapper<Adder, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Adder)
  explicit Adder(int amount) : amount(amount) { alive++; }
  Adder(const Adder &other) : PassWrapper(other), amount(other.amount) { alive++; }
  ~Adder() override { alive--; }
  void runOnOperation() override {
    std::this_thread::yield();
    sum += amount;
    runs++;
  }

  static inline std::atomic<int> alive, sum;
  int amount, runs = 0;
};

TEST(a_manager_may_change_or_go_between_calls) {
  Host host(4);
  assert_true(runBody(host, [](Lambda &pass) {
    for (int round = 1; round <= 3; round++) { // each round's manager has the same address
      OpPassManager pipeline;
      auto *adder = new Adder(round);
      pipeline.addPass(std::unique_ptr<Pass>(adder));
      auto sumOfRuns = [&] {
        Adder::sum = 0;
        parallelForEach(&pass.getContext(), pass.children(),
                        [&](Operation *op) { CHECK(succeeded(pass.runPipeline(pipeline, op))); });
        return Adder::sum.load();
      };
      CHECK(succeeded(pass.runPipeline(pipeline, pass.getOperation())) && adder->runs == 1);
      CHECK(sumOfRuns() == round * numFunctions && Adder::alive == 1);
      adder->amount = 100;
      CHECK(sumOfRuns() == 100 * numFunctions);
      pipeline.addPass(std::make_unique<Adder>(1));
      CHECK(succeeded(parsePassPipeline("canonicalize", pipeline))); // which needs initializing
      CHECK(sumOfRuns() == 101 * numFunctions && Adder::alive == 2);
    }
  }));
}

TEST(recursion_from_cpp_is_stopped) {
  Host host(1);
  OpPassManager again;
  auto recurse = [&](Lambda &pass) { (void)pass.runPipeline(again, pass.getOperation()); };
  again.addPass(std::make_unique<Lambda>(recurse));
  assert_true(runBody(host, recurse));
  assert_int_equal(StringRef(host.said).count("nested 1024 deep"), 1);
}

TEST(a_handler_that_a_pass_attaches_gets_its_pipelines_diagnostics_in_order) {
  Host host(4);
  std::string heard, expected;
  assert_true(runBody(host, [&](Lambda &pass) {
    ScopedDiagnosticHandler listener(&pass.getContext(),
                                     [&](Diagnostic &each) { heard += each.str(); });
    OpPassManager stage = parse("func.func(cpp-say)"), flat = parse("cpp-say");
    CHECK(succeeded(pass.runPipeline(stage, pass.getOperation())));
    parallelForEach(&pass.getContext(), pass.children(),
                    [&](Operation *op) { CHECK(succeeded(pass.runPipeline(flat, op))); });
  }));
  for (int i = 0; i < 2 * numFunctions; i++)
    expected += "cpp-say: @f" + std::to_string(i % numFunctions);
  assert_string_equal(heard.c_str(), expected.c_str());
  assert_string_equal(host.said.c_str(), "");
}

// braid.hpp

void forkOnFirstThree(Lambda &pass) {
  OpPassManager pipeline = parse("cse,cpp-say{fail-at=f1}");
  auto say = [&](const char *text) {
    return [&pass, text] {
      emitRemark(pass.getOperation()->getLoc(), text);
      return success();
    };
  };
  braid::Fork fork(pass);
  size_t passes = fork.spawn(pipeline, pass.children()[0]);
  size_t fails = fork.spawn(pipeline, pass.children()[1]);
  fork.order(fails, fork.spawn(say("skipped")));
  fork.order(passes, fork.spawn(say("ordered"), 1000));
  fork.spawn(pipeline, pass.children()[2]);
  CHECK(failed(fork.wait()));
  CHECK(succeeded(fork.wait()));
}

TEST(a_fork_gives_the_same_under_braid_and_under_mlir) {
  for (bool onBraid : {true, false}) {
    Host host(4);
    PassManager manager(&host.context);
    manager.addPass(std::make_unique<Lambda>(forkOnFirstThree));
    assert_true(onBraid ? host.run(manager) : succeeded(manager.run(*host.module)));
    assert_string_equal(host.said.c_str(),
                        "cpp-say: @f0\ncpp-say: failing on @f1\nordered\ncpp-say: @f2\n");
  }
}

// The thread pool

TEST(a_task_that_outlasts_its_pass_keeps_nothing_of_it) {
  Host host(2);
  static std::atomic<bool> passHasEnded, sawItsScope;
  auto before = [](const BraidScope *scope, BraidScopeState *, void *) {
    if (StringRef(braid_scope_category(scope)) == "late")
      for (; scope; scope = braid_scope_parent(scope))
        sawItsScope = sawItsScope || braid_scope_kind(scope) == BRAID_SCOPE_PASS;
  };
  BraidInstrument instrument = braid_instrument_for_all_scopes(before, nullptr, nullptr);
  braid_runner_instrument(host.runner, &instrument);
  llvm::ThreadPoolTaskGroup group(host.context.getThreadPool());
  bool wasWatched = false;
  assert_true(runBody(host, [&](Lambda &pass) {
    pass.getOperation()->getRegion(0).front().clear(); // so that verifying needs no worker
    group.async([&] {
      AWAIT(passHasEnded);
      BraidScope *scope = braid_scope_open("late", "late", {nullptr});
      wasWatched = scope != nullptr;
      braid_scope_close(scope);
    });
  }));
  passHasEnded = true;
  group.wait();
  assert_true(wasWatched);
  assert_false(sawItsScope);
}

TEST(a_serial_c_pass_is_serial_in_mlirs_own_pass_manager) {
  static std::string visited;
  static std::atomic<bool> isRunning;
  BraidPassDef def = {};
  def.name = "serial";
  def.threading = BRAID_THREADING_SERIAL;
  def.run = [](BraidPass *, MlirOperation op, void *) {
    CHECK(!isRunning.exchange(true));
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    visited += symbolOf(unwrap(op)) + " ";
    isRunning = false;
  };
  std::string inOrder;
  for (int i = 0; i < numFunctions; i++)
    inOrder += "f" + std::to_string(i) + " ";
  for (bool onBraidsPool : {true, false}) {
    llvm::DefaultThreadPool mlirsPool(llvm::hardware_concurrency(4));
    Host host(4, onBraidsPool);
    if (!onBraidsPool)
      host.context.setThreadPool(mlirsPool);
    PassManager manager(&host.context);
    manager.nest("func.func").addPass(std::unique_ptr<Pass>(unwrap(braid_pass_create(&def))));
    visited.clear();
    assert_true(succeeded(manager.run(*host.module)));
    assert_int_equal(visited.size(), inOrder.size());
    assert_true(!onBraidsPool || visited == inOrder);
  }
}

TEST(a_resource_is_found_by_the_name_that_it_ends_with) {
  Host host(4);
  PassManager manager(&host.context);
  CHECK(succeeded(parsePassPipeline("func.func(cpp-resource)", manager)));
  assert_true(host.run(manager));
  auto &table = DenseResourceElementsHandle::getManagerInterface(&host.context).getBlobManager();
  int number = 1;
  for (Operation &op : *host.module->getBody()) {
    std::string name = "blob_" + std::to_string(number);
    auto held = op.getAttrOfType<DenseResourceElementsAttr>("cpp.data").getRawHandle();
    assert_ptr_equal(table.lookup(name), held.getResource());
    table.update(name, UnmanagedAsmResourceBlob::allocateInferAlign(ArrayRef<char>("new")));
    assert_string_equal(held.getBlob()->getData().data(), "new");
    number += 2;
  }
}

} // namespace

int main() {
  mlirRegisterAllPasses();
  braid_register_passes();
  register_cpp_passes();
  const CMUnitTest tests[] = {
      cmocka_unit_test(instrumentation_is_called_as_mlir_calls_it),
      cmocka_unit_test(mlirs_own_timing_and_printing_work),
      cmocka_unit_test(timing_leaves_a_run_parallel),
      cmocka_unit_test(a_reproducer_is_mlirs),
      cmocka_unit_test(a_reproducer_goes_to_its_file),
      cmocka_unit_test(with_a_reproducer_a_crash_only_fails_the_run),
      cmocka_unit_test(ir_printing_is_in_order),
      cmocka_unit_test(statistics_are_reported),
      cmocka_unit_test(a_manager_that_runs_again_is_not_initialized_again),
      cmocka_unit_test(a_pass_may_hold_a_lock_while_it_makes_a_resource),
      cmocka_unit_test(a_task_waits_for_an_earlier_one_that_sleeps),
      cmocka_unit_test(tasks_that_block_one_after_another_are_no_deadlock),
      cmocka_unit_test(a_shared_manager_makes_its_resource_in_the_turn_of_its_first_call),
      cmocka_unit_test(a_c_pass_is_constructed_in_its_turn),
      cmocka_unit_test(tasks_that_block_one_after_another_are_no_deadlock),
      cmocka_unit_test(a_shared_manager_is_planned_once),
      cmocka_unit_test(a_manager_may_change_or_go_between_calls),
      cmocka_unit_test(recursion_from_cpp_is_stopped),
      cmocka_unit_test(a_handler_that_a_pass_attaches_gets_its_pipelines_diagnostics_in_order),
      cmocka_unit_test(a_fork_gives_the_same_under_braid_and_under_mlir),
      cmocka_unit_test(a_task_that_outlasts_its_pass_keeps_nothing_of_it),
      cmocka_unit_test(a_serial_c_pass_is_serial_in_mlirs_own_pass_manager),
      cmocka_unit_test(a_resource_is_found_by_the_name_that_it_ends_with),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
