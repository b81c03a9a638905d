/* Loading the plugins that mlir-opt loads. braid/pass.h has the call for Braid's own. */
#ifndef BRAID_PLUGIN_H
#define BRAID_PLUGIN_H

#include "braid/version.h"

#include <mlir-c/IR.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Both give the reason for a failure to `on_error`, which may be null. Load a plugin once. */

/* Registers the plugin's passes. Nothing may run or parse a pipeline meanwhile. */
MlirLogicalResult braid_load_pass_plugin(const char *path, MlirStringCallback on_error, void *data);

/* Adds the plugin's dialects to `registry`, which nothing else may use meanwhile. The plugin may
 * register passes too. */
MlirLogicalResult braid_load_dialect_plugin(const char *path, MlirDialectRegistry registry,
                                            MlirStringCallback on_error, void *data);

#ifdef __cplusplus
}
#endif
#endif
