/* Overlapping stages.
 *
 * These are neighbours that MLIR would not merge, so between them it drops the parent's analyses
 * and checks its symbol uses. Both can wait if it has no analyses, and the earlier stage cannot
 * make that check fail.
 *
 * The output is that of a run with barriers: ordered by stage and then by child, and ending with
 * the first stage in which any child failed. Other children may have gone further by then, so
 * stages overlap only where nobody will see the IR that a failure leaves. */
#include "exec/exclusion.h"
#include "exec/execute.h"

static bool keeps_symbols(const Step *step) {
  const BraidSplitRule *rule = step->prototype->facts.split_rule;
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
  if (!frame->run->owns_context || frame->depth > 0)
    return 1;
  while (last + 1 < plan->steps.count && is_parallel_stage(&steps[last + 1]) &&
         is_parallel_stage(&steps[last]) && braid__may_fuse_steps(frame) &&
         !has_analyses(frame->analyses) &&
         (!frame->run->info.verifies || keeps_symbols(&steps[last])))
    last++;
  bool *ties = last > index ? braid__find_ties(frame) : NULL;
  size_t count = ties ? 1 : last - index + 1;
  free(ties);
  return count;
}

typedef struct Overlap {
  const PassCall *call;
  const Step *stages;
  size_t num_stages;
  BRAID_ARRAY(MlirOperation) children;
  Loop loop; /* by stage, and then by child */
  atomic_bool has_failed;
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

static void run_child_in_stage(void *data, size_t index) {
  Overlap *overlap = data;
  const Frame *frame = overlap->call->frame;
  size_t stage = index / overlap->children.count;
  MlirOperation child = overlap->children.items[index % overlap->children.count];
  Plan *plan = braid__branch_for(&overlap->stages[stage], mlirOperationGetName(child));
  if (!plan || braid__execute(frame->run, overlap->call,
                              braid__analyses_child(frame->analyses, child), plan, false))
    return;
  atomic_store(&overlap->has_failed, true);
  braid__loop_cut(&overlap->loop, (stage + 1) * overlap->children.count);
}

static void run_child(void *data, size_t index) {
  Overlap *overlap = data;
  for (; index < overlap->loop.count; index += overlap->children.count)
    braid__loop_take(&overlap->loop, index);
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
  const Frame *frame = call->frame;
  Overlap overlap = {call, stages, .num_stages = count};
  BRAID_EACH_CHILD (op, frame->op)
    BRAID_PUSH(overlap.children, op);
  size_t num_children = overlap.children.count;
  Strand parent = *braid__strand();
  parent.exclusion = braid__exclusion_for_parallel_work(parent.exclusion);
  overlap.loop = (Loop){
      {.parent = parent}, num_children * count, run_child_in_stage, &overlap, .flow = FLOW_ALL};
  uint64_t *costs = braid__estimate(frame->run, num_children, cost_of_all_stages, &overlap);
  if (frame->run->info.verifies)
    braid__verifier_begin_stage(frame->verifier);
  Sequence *output =
      braid__loop_run(&overlap.loop, &(BraidLoop){num_children, run_child, &overlap, costs,
                                                  .describe = describe_child});
  braid__verifier_end_stage(frame->verifier);
  braid__sequence_commit(output);
  free(costs);
  free(overlap.children.items);
  return !atomic_load(&overlap.has_failed);
}
