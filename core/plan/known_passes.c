#include "plan/known_passes.h"

#include "pass/pass.h"

/* These can be nested under a function, yet add declarations or globals to the module around it. */
static const char *const parent_writers[] = {
    "convert-math-to-xevm",   "convert-memref-to-spirv", "convert-nvgpu-to-nvvm",
    "convert-scf-to-spirv",   "convert-shard-to-mpi",    "convert-to-llvm",
    "convert-vector-to-llvm", "convert-xevm-to-llvm",    NULL,
};

/* These write straight to a stream or a file, which no transcript can put in order. The transform
 * interpreter does that and whatever else its script says. */
static const char *const printers[] = {
    "print-ir", "print-op-stats", "snapshot-op-locations", "transform-interpreter", "view-op-graph",
    NULL,
};

/* These run pipelines that their options spell out. */
static const char *const pipeline_runners[] = {"composite-fixed-point-pass", "inline", NULL};

static BraidThreading threading_by_name(MlirStringRef name) {
  const BraidPassDef *def = braid__registered_pass(name);
  if (def)
    return def->threading;
  if (braid__ref_in(name, printers))
    return BRAID_THREADING_SERIAL;
  return braid__ref_in(name, parent_writers) ? BRAID_THREADING_WRITES_PARENT : BRAID_THREADING_ANY;
}

/* Takes each word of the printed pass for a pass's name. A false match costs only parallelism. */
BraidThreading braid__known_threading(MlirPass pass) {
  MlirStringRef name = braid__mlir_pass_name(pass);
  BraidThreading strictest = threading_by_name(name);
  if (!braid__ref_in(name, pipeline_runners))
    return strictest;
  Text text = {0};
  braid__mlir_pass_print(pass, braid__collect, &text);
  for (char *rest = braid__text_string(&text); rest;) {
    BraidThreading threading = threading_by_name(braid__ref(strsep(&rest, " \t\r\n,=(){}'\"")));
    strictest = BRAID_MAX(strictest, threading);
  }
  free(text.data);
  return strictest;
}

bool braid__known_to_stop_early(MlirStringRef name) { return braid__ref_is(name, "inline"); }
