// What MLIR keeps to itself of pass managers, passes and dialect registries.

#include "bridge/passes.h"

#include "braid/threading.hpp"
#include "release_core.h"

#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Pass.h>
#include <mlir/CAPI/Support.h>
#include <mlir/Pass/Pass.h>

// No header defines this. These are its leading members, and one function that libMLIR exports.
struct mlir::detail::OpPassManagerImpl {
  LogicalResult finalizePassList(MLIRContext *context);

  std::string anchor;
  std::optional<OperationName> anchorName;
  std::vector<std::unique_ptr<Pass>> passes;
  unsigned generation;
};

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

template <typename T> const T &valueOf(llvm::cl::Option *option) {
  return static_cast<detail::PassOptions::Option<T> *>(option)->getValue();
}

} // namespace

bool braid__manager_layout_holds() {
  constexpr unsigned generation = 0x5EED;
  OpPassManager probe;
  OpPassManager &nested = probe.nestAny();
  MutableArrayRef<OpPassManager> found = managersOf(&*probe.begin());
  return found.size() == 1 && found.data() == &nested &&
         succeeded(nested.initialize(nullptr, generation)) &&
         nested.getImpl().generation == generation;
}

size_t braid__adaptor_size(MlirPass pass) { return managersOf(unwrap(pass)).size(); }

MlirOpPassManager braid__adaptor_manager(MlirPass pass, size_t index) {
  return wrap(&managersOf(unwrap(pass))[index]);
}

unsigned braid__manager_generation(MlirOpPassManager manager) {
  return unwrap(manager)->getImpl().generation;
}

void braid__manager_set_generation(MlirOpPassManager manager, unsigned generation) {
  unwrap(manager)->getImpl().generation = generation;
}

bool braid__manager_merge_adaptors(MlirOpPassManager manager, MlirContext context) {
  return succeeded(unwrap(manager)->getImpl().finalizePassList(unwrap(context)));
}

bool braid__mlir_pass_initialize(MlirPass pass, MlirContext context) {
  if (failed(unwrap(pass)->initialize(unwrap(context))))
    return false;
  braid__mlir_pass_mark_initialized(pass);
  return true;
}

// A new pass has no state, and MLIR never takes away the one that it gives a pass to run it.
bool braid__mlir_pass_is_initialized(MlirPass pass) { return unwrap(pass)->passState.has_value(); }

void braid__mlir_pass_mark_initialized(MlirPass pass) {
  if (!unwrap(pass)->passState)
    unwrap(pass)->passState.emplace(nullptr, AnalysisManager(nullptr), nullptr);
}

MlirPass braid__mlir_pass_clone(MlirPass pass, MlirPass original) {
  std::unique_ptr<Pass> clone = unwrap(pass)->clone();
  clone->threadingSibling = unwrap(original);
  return wrap(clone.release());
}

bool braid__mlir_pass_accepts(MlirPass pass, MlirOperation op) {
  auto subject = braid::release::schedulable(unwrap(op));
  return subject && unwrap(pass)->canScheduleOn(*subject);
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

bool braid__needs_declare(MlirDialectRegistry needs, BraidThreading threading) {
  const auto &extensions = unwrap(needs)->extensions;
  return !extensions.empty() && extensions.contains(braid::detail::markOf(threading));
}

bool braid__needs_missing_extension(MlirDialectRegistry needs, MlirContext context) {
  return llvm::any_of(unwrap(needs)->extensions, [&](const auto &extension) {
    return !braid::detail::isMark(extension.first) &&
           !unwrap(context)->getDialectRegistry().extensions.contains(extension.first);
  });
}

struct LoadWatch {
  std::vector<std::pair<DialectAllocatorFunction *, DialectAllocatorFunction>> originals;
};

LoadWatch *braid__context_watch_loading(MlirContext context, void (*before)(), void (*after)()) {
  auto *watch = new LoadWatch;
  for (auto &entry :
       const_cast<DialectRegistry &>(unwrap(context)->getDialectRegistry()).registry) {
    DialectAllocatorFunction &load = entry.second.second;
    watch->originals.emplace_back(&load, load);
    load = [before, after, original = std::move(load)](MLIRContext *target) {
      before();
      Dialect *dialect = original(target);
      after();
      return dialect;
    };
  }
  return watch;
}

void braid__context_stop_watching(LoadWatch *watch) {
  for (auto &[load, original] : watch->originals)
    *load = std::move(original);
  delete watch;
}
