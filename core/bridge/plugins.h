/* Loading the plugins that mlir-opt loads. Each returns null, or the reason for a failure, for
 * free(). */
#ifndef BRAID_BRIDGE_PLUGINS_H
#define BRAID_BRIDGE_PLUGINS_H

#include <mlir-c/IR.h>

#ifdef __cplusplus
extern "C" {
#endif

char *braid__mlir_load_pass_plugin(const char *path);
char *braid__mlir_load_dialect_plugin(const char *path, MlirDialectRegistry registry);

#ifdef __cplusplus
}
#endif
#endif
