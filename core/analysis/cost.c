/* The op cost analysis. An isolated op's count is cached in its own manager, so that a stage can
 * order modules and a stage inside each can order its functions with one walk between them. The
 * same walk finds the ties, which a stage must know of too. */
#include "analysis/manager.h"
#include "analysis/references.h"
#include "braid/ir.h"

typedef struct Count {
  const BraidAnalysisDef *def;
  BraidAnalyses *analyses;
  uint64_t ops;
  bool is_tied;
} Count;

/* A result is kept in the pointer itself: the count, above a bit for ties, above one that
 * is always set, since null means no result. */
enum { IS_SET = 1, IS_TIED = 2, COUNT_SHIFT = 2 };

static uintptr_t get(BraidAnalyses *analyses, const BraidAnalysisDef *def) {
  return (uintptr_t)braid_analyses_get(analyses, def);
}

static MlirWalkResult count_op(MlirOperation op, void *data) {
  Count *count = data;
  count->is_tied |= braid__op_is_tie(op);
  if (op.ptr == count->analyses->entry.key)
    return MlirWalkResultAdvance;
  count->ops++;
  if (mlirOperationGetNumRegions(op) == 0 || !braid_op_is_isolated(op))
    return MlirWalkResultAdvance;
  uintptr_t inner = get(braid_analyses_nest(count->analyses, op), count->def);
  count->ops += inner >> COUNT_SHIFT;
  count->is_tied |= inner & IS_TIED;
  return MlirWalkResultSkip;
}

/* What an op in a symbol table reads is in that table. */
static void *count_ops(BraidAnalyses *analyses, MlirOperation op, const BraidAnalysisDef *def) {
  Count count = {def, .analyses = analyses};
  mlirOperationWalk(op, count_op, &count, MlirWalkPreOrder);
  bool is_tied = count.is_tied && !braid_op_is_symbol_table(op);
  return (void *)(uintptr_t)(count.ops << COUNT_SHIFT | (is_tied ? IS_TIED : 0) | IS_SET);
}

static void *compute(BraidAnalyses *analyses, MlirOperation op) {
  return count_ops(analyses, op, &braid_op_cost_analysis);
}

const BraidAnalysisDef braid_op_cost_analysis = {.name = "OpCost", .compute = compute};

uint64_t braid_op_cost(BraidAnalyses *analyses) {
  return get(analyses, &braid_op_cost_analysis) >> COUNT_SHIFT;
}

static const BraidAnalysisDef for_scheduling;

static void *compute_for_scheduling(BraidAnalyses *analyses, MlirOperation op) {
  return count_ops(analyses, op, &for_scheduling);
}

static const BraidAnalysisDef for_scheduling = {.name = "OpCost",
                                                .compute = compute_for_scheduling};

uint64_t braid__scheduling_cost(BraidAnalyses *analyses) {
  return get(analyses, &for_scheduling) >> COUNT_SHIFT;
}

bool braid__is_tied(BraidAnalyses *analyses) { return get(analyses, &for_scheduling) & IS_TIED; }
