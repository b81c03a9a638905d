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
#include "loop/turns.h"
#include "output/sequence.h"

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
  Handover handover;
  Sequence outputs; /* by stage, and then by child */
  Turns turns;      /* likewise */

  /* The first stage that is known to have failed, or SIZE_MAX. Relaxed: a stale value only wastes
   * work, and the join orders the last write before the reads that decide anything. */
  atomic_size_t failed_stage;
} Overlap;

typedef struct Visit {
  const Overlap *overlap;
  size_t stage;
  bool failed;
} Visit;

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
  Visit *visit = data;
  const Overlap *overlap = visit->overlap;
  const Frame *frame = overlap->call->frame;
  MlirOperation child = overlap->children.items[index];
  Plan *plan = braid__branch_for(&overlap->stages[visit->stage], mlirOperationGetName(child));
  visit->failed =
      plan && !braid__execute(frame->run, overlap->call,
                              braid__analyses_child(frame->analyses, child), plan, false);
}

static void visit_child(void *data, size_t position) {
  Overlap *overlap = data;
  Visit visit = {overlap, .stage = position / overlap->children.count};
  if (visit.stage > atomic_load_explicit(&overlap->failed_stage, memory_order_relaxed))
    return;
  Transcript *output = &overlap->outputs.transcripts[position];
  braid__handover_run(&overlap->handover, output, run_child_in_stage, &visit,
                      position % overlap->children.count);
  /* An output that is not finished holds back all that come after it. */
  if (visit.failed)
    braid__lower_to(&overlap->failed_stage, visit.stage);
  else
    braid__sequence_finish(&overlap->outputs, output);
}

static void run_child(void *data, size_t index) {
  Overlap *overlap = data;
  for (size_t stage = 0; stage < overlap->num_stages; stage++)
    braid__turns_take(&overlap->turns, stage * overlap->children.count + index);
}

static void describe_child(void *data, size_t index, BraidTaskInfo *info) {
  const Overlap *overlap = data;
  MlirOperation child = overlap->children.items[index];
  const Plan *plan = NULL;
  for (size_t i = 0; !plan && i < overlap->num_stages; i++)
    plan = braid__branch_for(&overlap->stages[i], mlirOperationGetName(child));
  *info = braid__task_info("pipeline", child, braid__plan_first_pass(plan));
}

static void commit_outputs(Overlap *overlap, size_t last_stage) {
  braid__sequence_close(&overlap->outputs);
  Transcript all = {0};
  for (size_t i = 0; i < overlap->outputs.count; i++) {
    if (i / overlap->children.count > last_stage)
      braid__transcript_discard(&overlap->outputs.transcripts[i]);
    braid__transcript_append(&all, &overlap->outputs.transcripts[i]);
  }
  free(overlap->outputs.transcripts);
  braid__transcript_commit(&all);
}

bool braid__execute_overlapping(const PassCall *call, const Step *stages, size_t count) {
  const Frame *frame = call->frame;
  Overlap overlap = {call, stages, count, .handover.parent = *braid__strand(),
                     .failed_stage = SIZE_MAX};
  overlap.handover.parent.exclusion =
      braid__exclusion_for_parallel_work(braid__strand()->exclusion);
  BRAID_EACH_CHILD (op, frame->op)
    BRAID_PUSH(overlap.children, op);
  size_t num_children = overlap.children.count;
  uint64_t *costs = braid__estimate(frame->run, num_children, cost_of_all_stages, &overlap);
  braid__sequence_open(&overlap.outputs, &overlap.handover, num_children * count, true);
  if (frame->run->info.verifies)
    braid__verifier_begin_stage(frame->verifier);
  braid__turns_open(&overlap.turns, &overlap.handover, num_children * count, visit_child, &overlap);
  braid__handover_collect(&overlap.handover);
  braid__handover_join(&overlap.handover, &(BraidLoop){num_children, run_child, &overlap, costs,
                                                       .describe = describe_child});
  braid__turns_close(&overlap.turns);
  braid__handover_stop_collecting(&overlap.handover);
  braid__verifier_end_stage(frame->verifier);
  size_t failed_stage = atomic_load_explicit(&overlap.failed_stage, memory_order_relaxed);
  commit_outputs(&overlap, failed_stage);
  free(costs);
  free(overlap.children.items);
  return failed_stage == SIZE_MAX;
}
