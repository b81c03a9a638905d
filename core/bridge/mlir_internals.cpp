// The one file that depends on MLIR's private members; it is compiled with -fno-access-control.
//
// MLIR can only run a whole pass manager, with its own scheduling, verification and hooks. Braid
// needs to run one pass and to receive that pass's calls of runPipeline. It also needs to see into
// a dialect registry.

#include "bridge/passes.h"

#include <llvm/Config/llvm-config.h>
#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Pass.h>
#include <mlir/CAPI/Support.h>
#include <mlir/Pass/Pass.h>

static_assert(LLVM_VERSION_MAJOR == 22, "check this file against the new MLIR's lib/Pass");

using namespace mlir;

namespace {

// The leading members of mlir::detail::OpToOpPassAdaptor, whose header is not installed.
struct AdaptorLayout {
  alignas(Pass) char pass[sizeof(Pass)];
  SmallVector<OpPassManager, 1> managers;
};

MutableArrayRef<OpPassManager> managersOf(Pass *pass) {
  static const TypeID adaptor = [] {
    OpPassManager probe;
    probe.nestAny();
    return probe.begin()->getTypeID();
  }();
  if (pass->getTypeID() != adaptor)
    return {};
  return reinterpret_cast<AdaptorLayout *>(pass)->managers;
}

struct AnalysisWatcher : PassInstrumentation {
  void runBeforeAnalysis(StringRef name, TypeID, Operation *op) override {
    braid__native_analysis_begin(wrap(name), wrap(op));
  }
  void runAfterAnalysis(StringRef, TypeID, Operation *) override { braid__native_analysis_end(); }
};

// An instrumentor locks around its hooks, so each thread has its own.
PassInstrumentor *threadInstrumentor() {
  struct Watching : PassInstrumentor {
    Watching() { addInstrumentation(std::make_unique<AnalysisWatcher>()); }
  };
  thread_local Watching instrumentor;
  return &instrumentor;
}

using AnalysisMap = detail::NestedAnalysisMap;

AnalysisMap *unwrap(NativeAnalyses *analyses) { return reinterpret_cast<AnalysisMap *>(analyses); }
NativeAnalyses *wrap(AnalysisMap *map) { return reinterpret_cast<NativeAnalyses *>(map); }

template <typename T> const T &valueOf(llvm::cl::Option *option) {
  return static_cast<detail::PassOptions::Option<T> *>(option)->getValue();
}

} // namespace

bool braid__adaptor_layout_holds() {
  OpPassManager probe;
  OpPassManager &nested = probe.nestAny();
  MutableArrayRef<OpPassManager> found = managersOf(&*probe.begin());
  return found.size() == 1 && found.data() == &nested;
}

size_t braid__adaptor_size(MlirPass pass) { return managersOf(unwrap(pass)).size(); }

MlirOpPassManager braid__adaptor_manager(MlirPass pass, size_t index) {
  return wrap(&managersOf(unwrap(pass))[index]);
}

bool braid__manager_initialize(MlirOpPassManager manager, MlirContext context,
                               unsigned generation) {
  return succeeded(unwrap(manager)->initialize(unwrap(context), generation));
}

bool braid__manager_verifies(MlirPassManager manager) { return unwrap(manager)->verifyPasses; }

bool braid__mlir_pass_initialize(MlirPass pass, MlirContext context) {
  return succeeded(unwrap(pass)->initialize(unwrap(context)));
}

MlirPass braid__mlir_pass_clone(MlirPass pass) {
  std::unique_ptr<Pass> clone = unwrap(pass)->clone();
  clone->threadingSibling = unwrap(pass);
  return wrap(clone.release());
}

bool braid__mlir_pass_accepts(MlirPass pass, MlirOperation op) {
  return unwrap(pass)->canScheduleOn(unwrap(op));
}

bool braid__mlir_pass_accepts_name(MlirPass pass, MlirIdentifier name) {
  StringAttr text = unwrap(name);
  auto registered = RegisteredOperationName::lookup(text, text.getContext());
  return registered && unwrap(pass)->canScheduleOn(*registered);
}

bool braid__mlir_pass_option(MlirPass pass, const BraidOptionDef *def, int64_t *number,
                             double *real, MlirStringCallback text, void *data) {
  llvm::cl::Option *option = unwrap(pass)->passOptions.OptionsMap.lookup(def->name);
  if (!option)
    return false;
  switch (def->type) {
  case BRAID_OPTION_BOOL:
    *number = valueOf<bool>(option);
    break;
  case BRAID_OPTION_INT:
    *number = valueOf<int64_t>(option);
    break;
  case BRAID_OPTION_DOUBLE:
    *real = valueOf<double>(option);
    break;
  case BRAID_OPTION_STRING:
  case BRAID_OPTION_PIPELINE:
    text(wrap(StringRef(valueOf<std::string>(option))), data);
    break;
  case BRAID_OPTION_LIST:
    for (StringRef item : *static_cast<detail::PassOptions::ListOption<std::string> *>(option))
      text(wrap(item), data);
    break;
  }
  return true;
}

NativeAnalyses *braid__native_analyses_create(MlirOperation op, NativeAnalyses *parent,
                                              bool watched) {
  // A cache uses its root's instrumentor, so it is linked only if there is something to read.
  AnalysisMap *above = unwrap(parent);
  if (above && (above->getParent() || !above->analyses.analyses.empty()))
    return wrap(new AnalysisMap(unwrap(op), above));
  return wrap(new AnalysisMap(unwrap(op), watched ? threadInstrumentor() : nullptr));
}

void braid__native_analyses_clear(NativeAnalyses *analyses) {
  AnalysisManager(unwrap(analyses)).clear();
}

void braid__native_analyses_destroy(NativeAnalyses *analyses) { delete unwrap(analyses); }

NativeOutcome braid__mlir_pass_run(MlirPass pass, MlirOperation op, NativeAnalyses *analyses,
                                   NativePipelineFn run_pipeline, void *data) {
  AnalysisManager manager(unwrap(analyses));
  auto runPipeline = [&](OpPassManager &pipeline, Operation *target) {
    AnalysisMap *cache = nullptr;
    if (unwrap(op)->isAncestor(target))
      cache = target == unwrap(op) ? manager.impl : manager.nest(target).impl;
    return success(run_pipeline(wrap(&pipeline), wrap(target), wrap(cache), data));
  };
  detail::PassExecutionState &state =
      unwrap(pass)->passState.emplace(unwrap(op), manager, runPipeline);
  unwrap(pass)->runOnOperation();
  manager.invalidate(state.preservedAnalyses);
  return {state.irAndPassFailed.getInt(), state.preservedAnalyses.isAll()};
}

MlirStringRef braid__registry_find_missing(MlirDialectRegistry needs, MlirContext context) {
  for (StringRef name : unwrap(needs)->getDialectNames())
    if (!unwrap(context)->getLoadedDialect(name))
      return wrap(name);
  for (const auto &extension : unwrap(needs)->extensions)
    if (!unwrap(context)->getDialectRegistry().extensions.contains(extension.first))
      return wrap(StringRef("an extension"));
  return {nullptr, 0};
}

void braid__context_watch_loading(MlirContext context, void (*before)(), void (*after)()) {
  for (auto &entry :
       const_cast<DialectRegistry &>(unwrap(context)->getDialectRegistry()).registry) {
    DialectAllocatorFunction &load = entry.second.second;
    load = [before, after, original = std::move(load)](MLIRContext *target) {
      before();
      Dialect *dialect = original(target);
      after();
      return dialect;
    };
  }
}
