/* Overlapping stages.
 *
 * These are neighbours that MLIR would not merge, so between them it drops the parent's analyses
 * and checks its symbol uses. Both can wait if it has no analyses, and the earlier stage cannot
 * make that check fail. */
#include "exec/execute.h"
#include "exec/flow.h"

static bool keeps_symbols(const Step *step) {
  const BraidSplitRule *rule = step->prototype->vetting.rule;
  BRAID_EACH (branch, step->branches)
    BRAID_EACH (inner, (*branch)->steps)
      if (!keeps_symbols(inner))
        return false;
  return braid__step_is_stage(step) || (rule && rule->keeps_symbols);
}

static bool is_parallel_stage(const Step *step) {
  return braid__step_is_stage(step) && braid__step_keeps_to_its_ops(step);
}

static bool has_analyses(BraidAnalyses *analyses) {
  return atomic_load_explicit(&analyses->results, memory_order_relaxed) ||
         !braid__cpp_analyses_is_empty(analyses->cpp);
}

size_t braid__overlapping_stages(const Frame *frame, const Plan *plan, size_t index) {
  const Step *steps = plan->steps.items;
  size_t last = index;
  while (last + 1 < plan->steps.count && is_parallel_stage(&steps[last + 1]) &&
         is_parallel_stage(&steps[last]) && braid__may_fuse_steps(frame) &&
         !has_analyses(frame->analyses) &&
         (!frame->run->info.verifies || keeps_symbols(&steps[last])))
    last++;
  return last - index + 1;
}

typedef struct Overlap {
  const PassCall *call;
  const Step *stages;
  size_t num_stages;
  BRAID_ARRAY(MlirOperation) children;
} Overlap;

static uint64_t cost_of_all_stages(void *data, size_t index) {
  const Overlap *overlap = data;
  MlirOperation child = overlap->children.items[index];
  uint64_t cost = 0;
  for (size_t i = 0; i < overlap->num_stages; i++) {
    const Plan *plan = braid__branch_for(&overlap->stages[i], mlirOperationGetName(child));
    if (plan)
      cost += braid__plan_cost(plan, braid__analyses_child(overlap->call->frame->analyses, child));
  }
  return cost;
}

static FlowResult run_child_in_stage(void *data, size_t index, size_t stage) {
  const Overlap *overlap = data;
  const Frame *frame = overlap->call->frame;
  MlirOperation child = overlap->children.items[index];
  Plan *plan = braid__branch_for(&overlap->stages[stage], mlirOperationGetName(child));
  return !plan || braid__execute(frame->run, overlap->call,
                                 braid__analyses_child(frame->analyses, child), plan, false)
             ? FLOW_DONE
             : FLOW_FAILED;
}

static void describe_child(void *data, size_t index, BraidTaskInfo *info) {
  const Overlap *overlap = data;
  MlirOperation child = overlap->children.items[index];
  const Plan *plan = NULL;
  for (size_t i = 0; !plan && i < overlap->num_stages; i++)
    plan = braid__branch_for(&overlap->stages[i], mlirOperationGetName(child));
  *info = braid__task_info("pipeline", child, braid__plan_first_pass(plan));
}

bool braid__execute_overlapping(const PassCall *call, const Step *stages, size_t count) {
  Overlap overlap = {call, stages, .num_stages = count};
  BRAID_EACH_CHILD (op, call->frame->op)
    BRAID_PUSH(overlap.children, op);
  size_t num_children = overlap.children.count;
  uint64_t *costs = braid__estimate(call->frame->run, num_children, cost_of_all_stages, &overlap);
  Flow *flow = braid__flow_create(num_children, count, costs, false);
  if (call->frame->run->info.verifies)
    braid__verifier_begin_stage(call->frame->verifier);
  braid__flow_round(flow, run_child_in_stage, describe_child, &overlap);
  braid__verifier_end_stage(call->frame->verifier);
  free(costs);
  free(overlap.children.items);
  return braid__flow_finish(flow);
}
