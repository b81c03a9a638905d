#include "bridge/plugins.h"

#include <mlir/CAPI/IR.h>
#include <mlir/Tools/Plugins/DialectPlugin.h>

using namespace mlir;

char *braid__mlir_load_pass_plugin(const char *path) {
  llvm::Expected<PassPlugin> plugin = PassPlugin::load(path);
  if (!plugin)
    return strdup(llvm::toString(plugin.takeError()).c_str());
  plugin->registerPassRegistryCallbacks();
  return nullptr;
}

char *braid__mlir_load_dialect_plugin(const char *path, MlirDialectRegistry registry) {
  llvm::Expected<DialectPlugin> plugin = DialectPlugin::load(path);
  if (!plugin)
    return strdup(llvm::toString(plugin.takeError()).c_str());
  plugin->registerDialectRegistryCallbacks(*unwrap(registry));
  return nullptr;
}
