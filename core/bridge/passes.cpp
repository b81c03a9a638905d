#include "bridge/passes.h"

#include "release_core.h"

#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Pass.h>
#include <mlir/CAPI/Support.h>
#include <mlir/CAPI/Utils.h>
#include <mlir/Pass/Pass.h>

using namespace mlir;

MlirOpPassManager braid__manager_create(MlirStringRef anchor) {
  return wrap(new OpPassManager(unwrap(anchor), OpPassManager::Nesting::Implicit));
}

void braid__manager_destroy(MlirOpPassManager manager) { delete unwrap(manager); }

bool braid__manager_parse(MlirOpPassManager manager, MlirStringRef text,
                          MlirStringCallback on_error, void *data) {
  bool parsed = mlirLogicalResultIsSuccess(mlirParsePassPipeline(manager, text, on_error, data));
  unwrap(manager)->setNesting(OpPassManager::Nesting::Implicit);
  return parsed;
}

MlirStringRef braid__manager_anchor(MlirOpPassManager manager) {
  return wrap(unwrap(manager)->getOpAnchorName());
}

size_t braid__manager_size(MlirOpPassManager manager) { return unwrap(manager)->size(); }

MlirPass braid__manager_pass(MlirOpPassManager manager, size_t index) {
  return wrap(&*std::next(unwrap(manager)->begin(), static_cast<ptrdiff_t>(index)));
}

bool braid__mlir_pass_is_registered(MlirStringRef name) {
  return PassInfo::lookup(unwrap(name)) || PassPipelineInfo::lookup(unwrap(name));
}

MlirStringRef braid__mlir_pass_name(MlirPass pass) { return wrap(unwrap(pass)->getArgument()); }

MlirStringRef braid__mlir_pass_title(MlirPass pass) { return wrap(unwrap(pass)->getName()); }

const void *braid__mlir_pass_class(MlirPass pass) {
  return unwrap(pass)->getTypeID().getAsOpaquePointer();
}

bool braid__mlir_pass_has_anchor(MlirPass pass) { return unwrap(pass)->getOpName().has_value(); }

void braid__mlir_pass_print(MlirPass pass, MlirStringCallback callback, void *data) {
  detail::CallbackOstream stream(callback, data);
  unwrap(pass)->printAsTextualPipeline(stream);
}

void braid__mlir_pass_destroy(MlirPass pass) { delete unwrap(pass); }

void braid__mlir_pass_add_needs(MlirPass pass, MlirDialectRegistry needs) {
  unwrap(pass)->getDependentDialects(*unwrap(needs));
}

void braid__needs_add(MlirDialectRegistry needs, MlirDialectRegistry more) {
  unwrap(more)->appendTo(*unwrap(needs));
}

MlirStringRef braid__needs_missing_dialect(MlirDialectRegistry needs, MlirContext context) {
  for (StringRef name : unwrap(needs)->getDialectNames())
    if (!unwrap(context)->getLoadedDialect(name))
      return wrap(name);
  return {nullptr, 0};
}

void braid__needs_load(MlirDialectRegistry needs, MlirContext context) {
  unwrap(context)->appendDialectRegistry(*unwrap(needs));
  for (StringRef name : unwrap(needs)->getDialectNames())
    unwrap(context)->getOrLoadDialect(name);
  braid::release::loadPresumedDialects(*unwrap(context));
}
