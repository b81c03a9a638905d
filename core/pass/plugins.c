/* Loading plugins: Braid's own, and those for mlir-opt, which may call Braid too. */
#include "bridge/plugins.h"

#include "braid/pass.h"
#include "braid/plugin.h"
#include "common.h"
#include "support/plugin.h"

static MlirLogicalResult hand_over(Problem problem, MlirStringCallback on_error, void *data) {
  if (problem && on_error)
    on_error(braid__ref(problem), data);
  MlirLogicalResult result = braid__result(!problem);
  free(problem);
  return result;
}

MlirLogicalResult braid_load_plugin(const char *path, MlirStringCallback on_error, void *data) {
  MlirLogicalResult (*entry)(void);
  Problem problem =
      braid__plugin_load(path, "braid_plugin_register", "BRAID_PLUGIN function", (void **)&entry);
  if (!problem && mlirLogicalResultIsFailure(entry()))
    problem = braid__problem("its BRAID_PLUGIN function failed; a name may already be taken");
  return hand_over(problem, on_error, data);
}

MlirLogicalResult braid_load_pass_plugin(const char *path, MlirStringCallback on_error,
                                         void *data) {
  Problem problem = braid__plugin_check(path);
  return hand_over(problem ? problem : braid__mlir_load_pass_plugin(path), on_error, data);
}

MlirLogicalResult braid_load_dialect_plugin(const char *path, MlirDialectRegistry registry,
                                            MlirStringCallback on_error, void *data) {
  Problem problem = braid__plugin_check(path);
  return hand_over(problem ? problem : braid__mlir_load_dialect_plugin(path, registry), on_error,
                   data);
}
