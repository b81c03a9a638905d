#include "braid/plugin.h"

#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Support.h>
#include <mlir/Tools/Plugins/DialectPlugin.h>

using namespace mlir;

namespace {

MlirLogicalResult fail(llvm::Error error, MlirStringCallback on_error, void *data) {
  std::string message = llvm::toString(std::move(error));
  if (on_error)
    on_error(wrap(message), data);
  return mlirLogicalResultFailure();
}

} // namespace

MlirLogicalResult braid_load_pass_plugin(const char *path, MlirStringCallback on_error,
                                         void *data) {
  llvm::Expected<PassPlugin> plugin = PassPlugin::load(path);
  if (!plugin)
    return fail(plugin.takeError(), on_error, data);
  plugin->registerPassRegistryCallbacks();
  return mlirLogicalResultSuccess();
}

MlirLogicalResult braid_load_dialect_plugin(const char *path, MlirDialectRegistry registry,
                                            MlirStringCallback on_error, void *data) {
  llvm::Expected<DialectPlugin> plugin = DialectPlugin::load(path);
  if (!plugin)
    return fail(plugin.takeError(), on_error, data);
  plugin->registerDialectRegistryCallbacks(*unwrap(registry));
  return mlirLogicalResultSuccess();
}
