/* The op cost analysis. An isolated op's count is cached in its own manager, so that a stage can
 * order modules and a stage inside each can order its functions with one walk between them. */
#include "braid/analysis.h"
#include "braid/ir.h"

typedef struct Count {
  BraidAnalyses *analyses;
  MlirOperation root;
  uint64_t ops;
} Count;

static MlirWalkResult count_op(MlirOperation op, void *data) {
  Count *count = data;
  if (op.ptr == count->root.ptr)
    return MlirWalkResultAdvance;
  count->ops++;
  if (mlirOperationGetNumRegions(op) == 0 || !braid_op_is_isolated(op))
    return MlirWalkResultAdvance;
  count->ops += braid_op_cost(braid_analyses_nest(count->analyses, op));
  return MlirWalkResultSkip;
}

/* The count is kept in the pointer itself, plus one, since null means no result. */
static void *compute(BraidAnalyses *analyses, MlirOperation op) {
  Count count = {.analyses = analyses, .root = op};
  mlirOperationWalk(op, count_op, &count, MlirWalkPreOrder);
  return (void *)(uintptr_t)(count.ops + 1);
}

const BraidAnalysisDef braid_op_cost_analysis = {.name = "OpCost", .compute = compute};

uint64_t braid_op_cost(BraidAnalyses *analyses) {
  uintptr_t result = (uintptr_t)braid_analyses_get(analyses, &braid_op_cost_analysis);
  return result ? result - 1 : 0;
}
