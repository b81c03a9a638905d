/* A plugin that cleans up each function, harder if it has loops, and all functions at once. */
#include <braid/analysis.h>
#include <braid/dynamic.h>
#include <braid/ir.h>

#include <stdlib.h>

static MlirWalkResult count_loop(MlirOperation op, void *loops) {
  MlirStringRef name = mlirIdentifierStr(mlirOperationGetName(op));
  *(int *)loops += mlirStringRefEqual(name, mlirStringRefCreateFromCString("scf.for"));
  return MlirWalkResultAdvance;
}

static void *count_loops(BraidAnalyses *analyses, MlirOperation op) {
  (void)analyses;
  int *loops = calloc(1, sizeof(int));
  if (loops)
    mlirOperationWalk(op, count_loop, loops, MlirWalkPreOrder);
  return loops;
}

static const BraidAnalysisDef loop_count = {
    .name = "LoopCount", .compute = count_loops, .destroy = free};

static void run(BraidPass *pass, MlirOperation module, void *data) {
  (void)data;
  BraidFork *fork = braid_fork_open(pass);
  BRAID_EACH_CHILD (op, module) {
    if (!braid_op_is_isolated(op) || !braid_op_has_callable_body(op))
      continue;
    const int *loops =
        braid_analyses_get(braid_analyses_nest(braid_pass_analyses(pass), op), &loop_count);
    bool has_loops = loops && *loops > 0;
    braid_spawn_pipeline(fork, braid_pass_pipeline(pass, has_loops ? "loops" : "plain"), op);
    braid_pass_count(pass, 0, has_loops);
  }
  if (mlirLogicalResultIsFailure(braid_fork_wait(fork)))
    braid_pass_fail(pass);
  braid_pass_only_ran_pipelines(pass);
}

static const BraidOptionDef options[] = {
    {"loops", BRAID_OPTION_PIPELINE, "For functions with loops",
     .default_string = "loop-invariant-code-motion,cse"},
    {"plain", BRAID_OPTION_PIPELINE, "For the rest", .default_string = "canonicalize"},
    {0}};

static const BraidStatisticDef statistics[] = {{"with-loops", "Functions with loops"}, {0}};

static const BraidPassDef by_loops = {.name = "by-loops",
                                      .description = "Pick each function's pipeline by its loops",
                                      .anchor = "builtin.module",
                                      .options = options,
                                      .statistics = statistics,
                                      .run = run};

BRAID_PLUGIN() { return braid_pass_register(&by_loops); }
