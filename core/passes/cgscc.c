/* braid-cgscc: a pipeline on every function, callees before callers. */
#include "braid/call_graph.h"
#include "braid/dynamic.h"
#include "passes/builtin.h"

static MlirLogicalResult visit(BraidPass *pass, const BraidCallGraph *graph, size_t node,
                               void *pipeline) {
  return braid_run_pipeline(pass, pipeline, braid_call_graph_op(graph, node));
}

static void run(BraidPass *pass, MlirOperation op, void *data) {
  (void)op, (void)data;
  if (mlirLogicalResultIsFailure(
          braid_call_graph_walk(pass, visit, braid_pass_pipeline(pass, "pipeline"))))
    braid_pass_fail(pass);
  braid_pass_only_ran_pipelines(pass);
}

const BraidPassDef braid__cgscc_pass = {
    .name = "braid-cgscc",
    .description = "Run a pipeline on each function as soon as its callees are done",
    .options = (const BraidOptionDef[]){{.name = "pipeline",
                                         .type = BRAID_OPTION_PIPELINE,
                                         .description = "The pipeline for each function"},
                                        {0}},
    .run = run,
};
