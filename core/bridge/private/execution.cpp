// MLIR can only run a whole pass manager, with its own scheduling, verification and hooks. Braid
// needs to run one pass, and to receive that pass's calls of runPipeline.

#include "bridge/execution.h"

#include <llvm/Support/Threading.h>
#include <mlir/Analysis/DataLayoutAnalysis.h>
#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Pass.h>
#include <mlir/CAPI/Support.h>
#include <mlir/IR/Dominance.h>
#include <mlir/Pass/Pass.h>

using namespace mlir;

namespace {

using AnalysisMap = detail::NestedAnalysisMap;

AnalysisMap *unwrap(const CppAnalyses *analyses) {
  return reinterpret_cast<AnalysisMap *>(const_cast<CppAnalyses *>(analyses));
}
CppAnalyses *wrap(AnalysisMap *map) { return reinterpret_cast<CppAnalyses *>(map); }

PassInstrumentor *unwrap(Instrumentor *handle) {
  return reinterpret_cast<PassInstrumentor *>(handle);
}
Instrumentor *wrap(PassInstrumentor *hooks) { return reinterpret_cast<Instrumentor *>(hooks); }

PassInstrumentation::PipelineParentInfo unwrap(PipelineParent parent) {
  return {parent.thread, ::unwrap(parent.pass)};
}

std::optional<OperationName> nameOf(MlirIdentifier anchor) {
  if (!anchor.ptr)
    return std::nullopt;
  return OperationName(::unwrap(anchor).getValue(), ::unwrap(anchor).getContext());
}

struct AnalysisWatcher : PassInstrumentation {
  AnalysisWatcher(const AnalysisHooks *hooks, PassInstrumentor *inner)
      : hooks(hooks), inner(inner) {}

  void runBeforeAnalysis(StringRef name, TypeID id, Operation *op) override {
    hooks->before(::wrap(name), ::wrap(op));
    if (inner)
      inner->runBeforeAnalysis(name, id, op);
  }
  void runAfterAnalysis(StringRef name, TypeID id, Operation *op) override {
    if (inner)
      inner->runAfterAnalysis(name, id, op);
    hooks->after();
  }

  const AnalysisHooks *hooks;
  PassInstrumentor *inner;
};

// The body of a function_ref whose callable is a PipelineHandler.
LogicalResult callHandler(intptr_t callable, OpPassManager &manager, Operation *target) {
  auto *handler = reinterpret_cast<PipelineHandler *>(callable);
  return success(handler->run(handler, ::wrap(&manager), ::wrap(target)));
}

// NOLINTNEXTLINE(bugprone-unchecked-optional-access): a pass that has been prepared has a state.
detail::PassExecutionState &stateOf(MlirPass pass) { return *::unwrap(pass)->passState; }

// Calls `visit(kind, null)`, where the type that `null` points to is the analysis.
template <typename Visit> void eachKind(Visit visit) {
  visit(KIND_DOMINANCE, static_cast<DominanceInfo *>(nullptr));
  visit(KIND_POST_DOMINANCE, static_cast<PostDominanceInfo *>(nullptr));
  visit(KIND_DATA_LAYOUT, static_cast<DataLayoutAnalysis *>(nullptr));
}

template <typename Test> unsigned kindsThat(Test test) {
  unsigned kinds = 0;
  eachKind([&](unsigned kind, auto *null) {
    kinds |= test(TypeID::get<std::decay_t<decltype(*null)>>()) ? kind : 0;
  });
  return kinds;
}

} // namespace

Instrumentor *braid__manager_instrumentor(MlirPassManager manager) {
  return wrap(unwrap(manager)->instrumentor.get());
}

PipelineParent braid__pipeline_parent(MlirPass pass) { return {llvm::get_threadid(), pass}; }

void braid__instrumentor_before_pipeline(Instrumentor *instrumentor, MlirIdentifier anchor,
                                         PipelineParent parent) {
  unwrap(instrumentor)->runBeforePipeline(nameOf(anchor), unwrap(parent));
}

void braid__instrumentor_after_pipeline(Instrumentor *instrumentor, MlirIdentifier anchor,
                                        PipelineParent parent) {
  unwrap(instrumentor)->runAfterPipeline(nameOf(anchor), unwrap(parent));
}

void braid__instrumentor_before_pass(Instrumentor *instrumentor, MlirPass pass, MlirOperation op) {
  unwrap(instrumentor)->runBeforePass(unwrap(pass), unwrap(op));
}

void braid__instrumentor_after_pass(Instrumentor *instrumentor, MlirPass pass, MlirOperation op,
                                    bool failed) {
  if (failed)
    unwrap(instrumentor)->runAfterPassFailed(unwrap(pass), unwrap(op));
  else
    unwrap(instrumentor)->runAfterPass(unwrap(pass), unwrap(op));
}

Instrumentor *braid__instrumentor_create(const AnalysisHooks *hooks, Instrumentor *inner) {
  auto *made = new PassInstrumentor;
  made->addInstrumentation(std::make_unique<AnalysisWatcher>(hooks, unwrap(inner)));
  return wrap(made);
}

void braid__instrumentor_destroy(Instrumentor *instrumentor) { delete unwrap(instrumentor); }

Instrumentor *braid__instrumentor_of_thread(const AnalysisHooks *hooks) {
  thread_local std::unique_ptr<PassInstrumentor> own(
      unwrap(braid__instrumentor_create(hooks, nullptr)));
  return wrap(own.get());
}

CppAnalyses *braid__cpp_analyses_create_under(MlirOperation op, CppAnalyses *above) {
  return wrap(new AnalysisMap(unwrap(op), unwrap(above)));
}

CppAnalyses *braid__cpp_analyses_create(MlirOperation op, Instrumentor *instrumentor) {
  return wrap(new AnalysisMap(unwrap(op), unwrap(instrumentor)));
}

void braid__cpp_analyses_destroy(CppAnalyses *analyses) { delete unwrap(analyses); }

bool braid__cpp_analyses_is_bare_root(const CppAnalyses *analyses) {
  return !unwrap(analyses)->getParent() && unwrap(analyses)->analyses.analyses.empty();
}

bool braid__cpp_analyses_is_empty(const CppAnalyses *analyses) {
  return unwrap(analyses)->analyses.analyses.empty() && unwrap(analyses)->childAnalyses.empty();
}

CppAnalyses *braid__cpp_analyses_of_child(const CppAnalyses *analyses, MlirOperation child) {
  const auto &children = unwrap(analyses)->childAnalyses;
  auto found = children.find(unwrap(child));
  return found == children.end() ? nullptr : wrap(found->second.get());
}

void braid__cpp_analyses_invalidate(CppAnalyses *analyses, MlirPass pass) {
  if (pass.ptr)
    unwrap(analyses)->invalidate(stateOf(pass).preservedAnalyses);
  else
    unwrap(analyses)->invalidate({});
}

void braid__cpp_analyses_clear(CppAnalyses *analyses) { AnalysisManager(unwrap(analyses)).clear(); }

unsigned braid__cpp_analyses_kinds(const CppAnalyses *analyses) {
  const auto &own = unwrap(analyses)->analyses.analyses;
  unsigned kinds = kindsThat([&](TypeID id) { return own.contains(id); });
  bool hasOthers =
      own.size() > size_t(llvm::popcount(kinds)) || !unwrap(analyses)->childAnalyses.empty();
  return hasOthers ? kinds | KIND_OTHER : kinds;
}

unsigned braid__mlir_pass_preserved_kinds(MlirPass pass) {
  const detail::PreservedAnalyses &preserved = stateOf(pass).preservedAnalyses;
  return kindsThat([&](TypeID id) { return preserved.isAll() || preserved.isPreserved(id); });
}

void braid__cpp_analyses_compute(CppAnalyses *analyses, unsigned kinds) {
  eachKind([&](unsigned kind, auto *null) {
    if (kinds & kind)
      AnalysisManager(unwrap(analyses)).getAnalysis<std::decay_t<decltype(*null)>>();
  });
}

void braid__mlir_pass_prepare(MlirPass pass, MlirOperation op, CppAnalyses *analyses,
                              PipelineHandler *handler) {
  function_ref<LogicalResult(OpPassManager &, Operation *)> executor;
  executor.callback = callHandler;
  executor.callable = reinterpret_cast<intptr_t>(handler);
  unwrap(pass)->passState.emplace(unwrap(op), AnalysisManager(unwrap(analyses)), executor);
}

void braid__mlir_pass_run(MlirPass pass) { unwrap(pass)->runOnOperation(); }

bool braid__mlir_pass_has_failed(MlirPass pass) { return stateOf(pass).irAndPassFailed.getInt(); }

bool braid__mlir_pass_preserves_all(MlirPass pass) {
  return stateOf(pass).preservedAnalyses.isAll();
}

PipelineHandler *braid__mlir_pass_handler(MlirPass pass) {
  const auto &state = unwrap(pass)->passState;
  if (!state || state->pipelineExecutor.callback != callHandler)
    return nullptr;
  return reinterpret_cast<PipelineHandler *>(state->pipelineExecutor.callable);
}

void braid__mlir_pass_act(MlirPass pass, MlirOperation op, void (*work)(void *), void *data) {
  unwrap(op)->getContext()->executeAction<PassExecutionAction>([&] { work(data); }, {unwrap(op)},
                                                               *unwrap(pass));
}
