/* The op cost analysis. An isolated op's count is cached in its own manager, so that a stage can
 * order modules and a stage inside each can order its functions with one walk between them. */
#include "analysis/manager.h"
#include "braid/ir.h"

typedef struct Count {
  uint64_t (*cost_of)(BraidAnalyses *);
  BraidAnalyses *analyses;
  uint64_t ops;
} Count;

static MlirWalkResult count_op(MlirOperation op, void *data) {
  Count *count = data;
  if (op.ptr == count->analyses->entry.key)
    return MlirWalkResultAdvance;
  count->ops++;
  if (mlirOperationGetNumRegions(op) == 0 || !braid_op_is_isolated(op))
    return MlirWalkResultAdvance;
  count->ops += count->cost_of(braid_analyses_nest(count->analyses, op));
  return MlirWalkResultSkip;
}

/* The count is kept in the pointer itself, plus one, since null means no result. */
static void *count_ops(BraidAnalyses *analyses, uint64_t (*cost_of)(BraidAnalyses *)) {
  Count count = {.cost_of = cost_of, .analyses = analyses};
  mlirOperationWalk(braid_analyses_op(analyses), count_op, &count, MlirWalkPreOrder);
  return (void *)(uintptr_t)(count.ops + 1);
}

static uint64_t get(BraidAnalyses *analyses, const BraidAnalysisDef *def) {
  uintptr_t result = (uintptr_t)braid_analyses_get(analyses, def);
  return result ? result - 1 : 0;
}

static void *compute(BraidAnalyses *analyses, MlirOperation op) {
  (void)op;
  return count_ops(analyses, braid_op_cost);
}

const BraidAnalysisDef braid_op_cost_analysis = {.name = "OpCost", .compute = compute};

uint64_t braid_op_cost(BraidAnalyses *analyses) { return get(analyses, &braid_op_cost_analysis); }

static void *compute_for_scheduling(BraidAnalyses *analyses, MlirOperation op) {
  (void)op;
  return count_ops(analyses, braid__scheduling_cost);
}

uint64_t braid__scheduling_cost(BraidAnalyses *analyses) {
  static const BraidAnalysisDef twin = {.name = "OpCost", .compute = compute_for_scheduling};
  return get(analyses, &twin);
}
