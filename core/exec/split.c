/* Each shard is a unit of a flow, whose steps are the passes and the verification between them.
 *
 * A verifier may look up a symbol that is in another shard. So when one has anything to say in a
 * shard, the shard stops there. The module is put together, the verifier has its say in the real
 * thing, and then the module is cut again for whoever has passes left. */
#include "exec/split.h"

#include "bridge/context.h"
#include "bridge/passes.h"
#include "exec/execute.h"
#include "exec/flow.h"
#include "exec/remedy.h"
#include "exec/shards.h"
#include "strand/transcript.h"

/* Written by the shard's task. */
typedef struct Progress {
  bool is_unverified;
  OpTally tally;
} Progress;

struct Split {
  const Frame *frame;
  Plan *plan;
  BraidPass *const *passes;
  size_t length;
  Shards shards;
  Text why_whole;
  Remedy remedy;
  Progress *progress; /* for each shard */

  pthread_mutex_t lock; /* guards the rest, the first pass, and the module's C++ analyses */
  bool has_changed;
};

static const char *why_pass_is_whole(const BraidPass *pass) {
  Vetting vetting = pass->prototype->vetting;
  if (!vetting.rule)
    return vetting.why_whole ? vetting.why_whole : "it is not vetted";
  return pass->view.threading == BRAID_THREADING_ANY ? NULL : "it must run serially";
}

/* Conditions on the module are checked only before the first pass, and symbol uses only after the
 * last. */
static bool may_follow(const BraidPass *previous, const Step *step, MlirOperation module) {
  const BraidPass *next = step->prototype;
  if (braid__step_is_stage(step) || why_pass_is_whole(next) ||
      !braid__mlir_pass_accepts(next->view.mlir, module))
    return false;
  const BraidSplitRule *before = previous->prototype->vetting.rule, *after = next->vetting.rule;
  return before->keeps_symbols && !braid__rule_adds_symbols(before) &&
         !braid__rule_adds_symbols(after) && !after->unless_ops && !after->objection;
}

static bool plan_shards(Split *split) {
  const Frame *frame = split->frame;
  const BraidPass *first = split->passes[0];
  const char *reason = why_pass_is_whole(first);
  if (reason || (reason = braid__why_no_flow(frame))) {
    braid__text_puts(&split->why_whole, reason);
    return false;
  }
  return braid__shards_plan(&split->shards, frame, first->prototype->vetting.rule,
                            &split->why_whole);
}

Split *braid__split_plan(const Frame *frame, Plan *plan, Instances *instances, size_t index) {
  Split *split = BRAID_NEW(Split);
  *split = (Split){frame, plan, &instances->of[index], .lock = PTHREAD_MUTEX_INITIALIZER};
  if (!plan_shards(split)) {
    if (braid_scheduler_trace(frame->run->runner->scheduler))
      split->remedy = braid__remedy_for(frame, plan, split->passes[0]);
    return split;
  }
  split->length = 1;
  for (size_t next = index + 1;
       next < plan->steps.count && braid__may_fuse_steps(frame) &&
       may_follow(instances->of[next - 1], &plan->steps.items[next], frame->op);
       next++)
    split->length++;
  return split;
}

void braid__split_destroy(Split *split) {
  braid__shards_destroy(&split->shards);
  pthread_mutex_destroy(&split->lock);
  free(split->why_whole.data);
  free(split->progress);
  free(split);
}

size_t braid__split_length(const Split *split) { return split->length; }

void braid__split_note(const Split *split, BraidScope *scope) {
  if (split->length > 0) {
    braid__scope_note(
        scope, (BraidTraceArg){.key = "shards", .number = (int64_t)split->shards.list.count});
    return;
  }
  braid__scope_note(scope, (BraidTraceArg){"whole", .text = split->why_whole.data,
                                           .length = split->why_whole.length});
  braid__remedy_note(&split->remedy, scope);
}

static bool contains(const AnalysisSet *set, const BraidAnalysisDef *def) {
  BRAID_EACH (member, *set)
    if (*member == def)
      return true;
  return false;
}

/* The module keeps an analysis only if every pass kept it in every shard. */
static void absorb(Split *split, const BraidPass *clone) {
  BraidPass *first = split->passes[0];
  for (size_t i = 0; split->length == 1 && i < clone->view.num_statistics; i++)
    braid_pass_count(first, i, atomic_load_explicit(&clone->counts[i], memory_order_relaxed));
  if (clone->preserves_all)
    return;
  pthread_mutex_lock(&split->lock);
  braid__cpp_analyses_invalidate(split->frame->analyses->cpp,
                                 clone->def ? (MlirPass){NULL} : clone->view.mlir);
  AnalysisSet kept = {0};
  BRAID_EACH (def, clone->preserved)
    if (!split->has_changed || contains(&first->preserved, *def))
      BRAID_PUSH(kept, *def);
  free((void *)first->preserved.items);
  first->preserved = kept;
  split->has_changed = true;
  pthread_mutex_unlock(&split->lock);
}

/* Each shard has a new clone, so that no state can make the result depend on the schedule. */
static FlowResult run_pass(Split *split, size_t shard, const BraidPass *pass) {
  const Frame *frame = split->frame;
  if (braid__is_cancelled(frame->run->runner))
    return FLOW_FAILED_FIRST;
  MlirOperation shell = split->shards.list.items[shard].shell;
  BraidPass *clone = braid__instances_clone(split->plan, pass);
  BraidScope scope = {0};
  if (split->length > 1) {
    ScopeInfo info = braid__scope_of_pass(clone, shell);
    info.tally = &split->progress[shard].tally;
    info.tally->is_later_shard = shard > 0;
    braid__scope_enter(&scope, frame->run->runner, info);
    braid__split_note(split, &scope);
  }
  bool succeeded = braid__execute_apart(frame, clone, shell);
  braid__scope_leave(&scope, !succeeded);
  split->progress[shard].is_unverified = frame->run->info.verifies && !clone->preserves_all;
  absorb(split, clone);
  braid__pass_destroy(clone);
  return succeeded ? FLOW_DONE : FLOW_FAILED_FIRST;
}

static bool verify_children(const Split *split, MlirOperation first, size_t count) {
  BraidScope scope;
  braid__scope_enter(&scope, split->frame->run->runner, (ScopeInfo){.kind = BRAID_SCOPE_VERIFY});
  bool valid = true;
  for (MlirOperation op = first; count-- > 0 && op.ptr; op = mlirOperationGetNextInBlock(op))
    valid &= braid__op_verify(op, true);
  braid__scope_leave(&scope, false);
  return valid;
}

static bool is_pass_step(size_t step) { return step % 2 == 0; }

static FlowResult step_in_shard(void *data, size_t shard, size_t step) {
  Split *split = data;
  if (is_pass_step(step))
    return run_pass(split, shard, split->passes[step / 2]);
  if (!split->progress[shard].is_unverified)
    return FLOW_DONE;
  MlirOperation first = braid_op_first_child(split->shards.list.items[shard].shell);
  return verify_children(split, first, SIZE_MAX) &&
                 braid__transcript_is_empty(braid__strand()->transcript)
             ? FLOW_DONE
             : FLOW_LATER;
}

static FlowResult step_in_module(void *data, size_t index, size_t step) {
  const Split *split = data;
  const Shard *shard = &split->shards.list.items[index];
  if (is_pass_step(step))
    return FLOW_LATER;
  return verify_children(split, shard->first, shard->count) ? FLOW_DONE : FLOW_FAILED;
}

static void describe_shard(void *data, size_t shard, BraidTaskInfo *info) {
  const Split *split = data;
  *info = braid__task_info("shard", braid_op_first_child(split->shards.list.items[shard].shell),
                           split->passes[0]->name);
}

static void describe_check(void *data, size_t shard, BraidTaskInfo *info) {
  const Split *split = data;
  *info = braid__task_info("part", split->shards.list.items[shard].first, braid__ref("verify"));
}

void braid__split_run(Split *split) {
  Shards *shards = &split->shards;
  split->progress = BRAID_NEW_ARRAY(Progress, shards->list.count);
  Flow *flow = braid__flow_create(shards->list.count, 2 * split->length - 1, shards->costs.items,
                                  split->length == 1);
  for (bool has_more = true; has_more;) {
    braid__shards_cut(shards);
    has_more = braid__flow_round(flow, step_in_shard, describe_shard, split);
    braid__shards_merge(shards);
    has_more = has_more && braid__flow_round(flow, step_in_module, describe_check, split);
  }
  split->passes[0]->preserves_all = !split->has_changed;
  if (!braid__flow_finish(flow))
    braid_pass_fail(split->passes[0]);
}
