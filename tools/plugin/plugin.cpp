// Braid's own passes, as a plugin for mlir-opt.

#include <braid/pass.h>

#include <mlir/Tools/Plugins/PassPlugin.h>

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Braid", BRAID_VERSION, braid_register_passes};
}
