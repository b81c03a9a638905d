/* A split is a speculation. Each shard takes a checkpoint, and then goes through the passes and the
 * verification between them, without waiting for any other.
 *
 * Shards cannot know what the whole pass would have said: a type converter complains of a type only
 * once, a conversion stops at its first error, and a walk may go backwards. So their work is kept
 * only if all of them succeed in silence. At any *setback* they go back to their checkpoints, and
 * the pass runs whole. Its diagnostics, and the IR that a failure leaves, are then MLIR's own.
 *
 * A shard that meets a setback stops the others at that pass, but not before it. So the earliest
 * pass with a setback is found on every schedule. */
#include "exec/split.h"

#include "bridge/actions.h"
#include "bridge/checkpoint.h"
#include "bridge/context.h"
#include "bridge/dialects.h"
#include "bridge/passes.h"
#include "exec/exclusion.h"
#include "exec/execute.h"
#include "exec/remedy.h"
#include "exec/rounds.h"
#include "exec/shards.h"
#include "strand/transcript.h"

/* One pass on one shard. */
typedef struct Attempt {
  Split *split;
  size_t shard, step;
  BraidPass *clone; /* each has its own, so that no state can depend on the schedule */
  Transcript output;
  bool succeeded;
  Rounds rounds;
  unsigned analyses; /* the kinds that it left in the shell's cache */
  Setback setback;   /* whose step counts from the split's first */
} Attempt;

/* Written by the shard's task. */
typedef struct Progress {
  Checkpoint *checkpoint;
  OpTally tally;
  bool is_verified; /* in this split, and since its last change */
  bool has_moved;   /* restoring it gave an op or a block another address */
} Progress;

struct Split {
  const Frame *frame;
  Plan *plan;
  size_t index;
  BraidPass *const *passes;
  size_t length;
  Setback *setback;
  Shards shards;
  Text why_whole;
  Remedy remedy;

  /* While it runs. */
  Handover handover;
  Progress *progress;            /* for each shard */
  BRAID_ARRAY(Attempt) attempts; /* by step, and then by shard */
  /* The first step that is known to be in vain. Relaxed: a stale value only wastes work. */
  atomic_size_t end;
};

/* Planning */

const char *braid__obstacle_to_splitting(const Frame *frame) {
  const Run *run = frame->run;
  if (run->info.is_serial || braid_scheduler_is_sequential(run->runner->scheduler))
    return "the run has one thread";
  if (run->plans.instrumentor)
    return "MLIR's instrumentation is watching";
  return run->info.manager.ptr ? NULL : "MLIR's pass manager is running it";
}

static bool is_watched(const BraidRunner *runner) {
  return runner->num_instruments > runner->num_bystanders;
}

bool braid__may_fuse_steps(const Frame *frame) {
  const BraidRunner *runner = frame->run->runner;
  return runner->splitting != BRAID_SPLIT_NEVER && !is_watched(runner) &&
         !braid__obstacle_to_splitting(frame);
}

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

static const char *why_not_tried(const Split *split) {
  const char *reason = why_pass_is_whole(split->passes[0]);
  if (reason)
    return reason;
  if (split->frame->run->runner->splitting == BRAID_SPLIT_NEVER)
    return "splitting is off";
  return split->setback->step == split->index && split->setback->why_whole
             ? split->setback->why_whole
             : braid__obstacle_to_splitting(split->frame);
}

static const char *why_shards_will_not_do(const Split *split) {
  if (split->shards.has_copies && split->passes[0]->view.num_statistics > 0 &&
      is_watched(split->frame->run->runner))
    return "its statistics would count the symbols that shards are lent";
  if (braid__cpp_analyses_kinds(split->frame->analyses->cpp) & KIND_OTHER)
    return "the module has an analysis that a checkpoint would not restore";
  return braid__greedy_layout_holds() ? NULL : "Braid cannot follow this MLIR's greedy driver";
}

static bool plan_shards(Split *split) {
  const char *reason = why_not_tried(split);
  if (!reason && !braid__shards_plan(&split->shards, split->frame,
                                     split->passes[0]->prototype->vetting.rule, &split->why_whole))
    return false;
  if (reason || (reason = why_shards_will_not_do(split)))
    braid__text_puts(&split->why_whole, reason);
  return !reason;
}

static bool may_verify_in_shards(const Frame *frame) {
  MlirContext context = mlirOperationGetContext(frame->op);
  return !frame->run->info.verifies ||
         !braid__loaded_dialect_without(context, BRAID_DIALECT_VERIFIES_LOCALLY).data;
}

Split *braid__split_plan(const Frame *frame, Plan *plan, Instances *instances, size_t index,
                         Setback *setback) {
  Split *split = BRAID_NEW(Split);
  *split = (Split){frame, plan, index, &instances->of[index], .setback = setback};
  if (!plan_shards(split)) {
    if (braid_scheduler_trace(frame->run->runner->scheduler))
      split->remedy = braid__remedy_for(frame, plan, split->passes[0]);
    return split;
  }
  split->length = 1;
  if (!braid__may_fuse_steps(frame) || !may_verify_in_shards(frame))
    return split;
  for (size_t next = index + 1;
       next < plan->steps.count && next != setback->step &&
       may_follow(instances->of[next - 1], &plan->steps.items[next], frame->op);
       next++)
    split->length++;
  return split;
}

void braid__split_destroy(Split *split) {
  braid__shards_destroy(&split->shards);
  free(split->why_whole.data);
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

/* In a shard */

static Attempt *attempt_at(const Split *split, size_t step, size_t shard) {
  return &split->attempts.items[step * split->shards.list.count + shard];
}

static const Shard *shard_of(const Attempt *attempt) {
  return &attempt->split->shards.list.items[attempt->shard];
}

static void call_clone(void *data) {
  Attempt *attempt = data;
  attempt->succeeded = braid__execute_apart(attempt->split->frame, attempt->clone,
                                            shard_of(attempt)->shell, &attempt->analyses) &&
                       braid__fences_stand(shard_of(attempt));
}

/* A trace counts each op of the module once, the module itself in the first shard. */
static void tally_copies(const Attempt *attempt, OpTally *tally) {
  if (attempt->split->frame->run->runner->num_instruments > 0)
    tally->uncounted = braid__copies_size(shard_of(attempt)) + (attempt->shard > 0);
}

static void run_pass(Attempt *attempt) {
  Split *split = attempt->split;
  MlirOperation shell = shard_of(attempt)->shell;
  attempt->clone = braid__instances_clone(split->plan, split->passes[attempt->step]);
  OpTally *tally = &split->progress[attempt->shard].tally;
  BraidScope scope = {0};
  if (split->length > 1) {
    ScopeInfo info = braid__scope_of_pass(attempt->clone, shell);
    info.tally = tally;
    tally_copies(attempt, tally);
    braid__scope_enter(&scope, split->frame->run->runner, info);
    braid__split_note(split, &scope);
  }
  attempt->rounds = braid__follow_rounds(shell, call_clone, attempt);
  if (split->length > 1 && attempt->succeeded)
    tally_copies(attempt, tally);
  braid__scope_leave(&scope, false);
}

static bool verify_children(const Attempt *attempt) {
  BraidScope scope;
  braid__scope_enter(&scope, attempt->split->frame->run->runner,
                     (ScopeInfo){.kind = BRAID_SCOPE_VERIFY});
  bool valid = true;
  BRAID_EACH_OWN_CHILD(child, shard_of(attempt))
  valid = valid && braid__op_verify(child, true);
  braid__scope_leave(&scope, false);
  return valid && braid__transcript_is_empty(&attempt->output);
}

/* What the stubs of the shard's functions have from them. */
static Digest digest_of_functions(const Attempt *attempt) {
  Digest digest = 0;
  BRAID_EACH_OWN_CHILD(child, shard_of(attempt))
  if (braid__stub_drops_body(child))
    digest = braid__digest_add(digest, braid__digest_shared_terms(child));
  return digest;
}

static bool are_alike(MlirOperation shell, MlirOperation module) {
  return braid__digest_shared_terms(shell) == braid__digest_shared_terms(module) &&
         mlirLocationEqual(mlirOperationGetLocation(shell), mlirOperationGetLocation(module));
}

static const char *why_not_kept(Attempt *attempt, bool has_next) {
  Split *split = attempt->split;
  if (!attempt->succeeded)
    return "it fails in a shard";
  if (!braid__transcript_is_empty(&attempt->output))
    return "it has something to say";
  if (!are_alike(shard_of(attempt)->shell, split->shards.module))
    return "it changes the module itself";
  if (attempt->analyses & KIND_OTHER)
    return "it leaves an analysis for later passes";
  /* A change in any shard has MLIR verify them all. */
  Progress *progress = &split->progress[attempt->shard];
  if (!has_next || !split->frame->run->info.verifies ||
      (progress->is_verified && attempt->clone->preserves_all))
    return NULL;
  progress->is_verified = verify_children(attempt);
  return progress->is_verified ? NULL : "the verifier has something to say after it";
}

static void take_step(void *data, size_t unused) {
  (void)unused;
  Attempt *attempt = data;
  Split *split = attempt->split;
  if (braid__is_cancelled(split->frame->run->runner)) {
    attempt->setback = (Setback){attempt->step, "the run is cancelled"};
    return;
  }
  bool has_next = attempt->step + 1 < split->length;
  bool stubs_matter = has_next && split->shards.has_copies;
  Digest before = stubs_matter ? digest_of_functions(attempt) : 0;
  run_pass(attempt);
  const char *reason = why_not_kept(attempt, has_next);
  if (reason)
    attempt->setback = (Setback){attempt->step, reason};
  else if (stubs_matter && digest_of_functions(attempt) != before)
    attempt->setback = (Setback){attempt->step + 1, NULL}; /* the next pass needs new stubs */
}

static bool is_set(Setback setback) { return setback.step > 0 || setback.why_whole; }

static void run_shard(void *data, size_t shard) {
  Split *split = data;
  for (size_t step = 0; step < atomic_load_explicit(&split->end, memory_order_relaxed); step++) {
    if (step == 0)
      split->progress[shard].checkpoint = braid__checkpoint_take(
          split->shards.list.items[shard].shell, split->shards.costs.items[shard]);
    Attempt *attempt = attempt_at(split, step, shard);
    *attempt = (Attempt){split, shard, .step = step};
    braid__handover_run(&split->handover, &attempt->output, take_step, attempt, shard);
    if (is_set(attempt->setback))
      braid__lower_to(&split->end, attempt->setback.step);
  }
}

static void describe_shard(void *data, size_t shard, BraidTaskInfo *info) {
  const Split *split = data;
  *info = braid__task_info("shard", braid__first_own_child(&split->shards.list.items[shard]),
                           split->passes[0]->name);
}

/* A shard's diagnostic only says that there is one, so no op is printed for it. That setting is the
 * context's, and is left alone unless the split has a driver's context to itself. */
static void run_shards(Split *split) {
  MlirContext context = mlirOperationGetContext(split->frame->op);
  bool is_alone =
      split->frame->run->owns_context && braid__strand()->exclusion.company == COMPANY_NONE;
  bool showed_ops = is_alone && braid__context_show_ops_in_diagnostics(context, false);
  braid__handover_collect(&split->handover);
  braid__handover_join(&split->handover,
                       &(BraidLoop){split->shards.list.count, run_shard, split,
                                    split->shards.costs.items, .describe = describe_shard});
  braid__handover_stop_collecting(&split->handover);
  if (showed_ops)
    braid__context_show_ops_in_diagnostics(context, true);
}

/* After the join */

static Setback first_setback(Split *split) {
  for (size_t step = 0; step < split->length; step++) {
    Setback first = {0};
    Rounds all = {0};
    for (size_t shard = 0; shard < split->shards.list.count; shard++) {
      const Attempt *attempt = attempt_at(split, step, shard);
      if (!first.why_whole && is_set(attempt->setback))
        first = attempt->setback;
      all.reported |= attempt->rounds.reported;
      all.needed |= attempt->rounds.needed;
    }
    if (!first.why_whole && (all.needed & ~all.reported))
      first = (Setback){step, "the greedy driver would have stopped sooner than in a shard"};
    if (is_set(first))
      return first;
  }
  if (!braid__declarations_are_in_order(&split->shards))
    return (Setback){0, "shards would add its symbols in another order"};
  return (Setback){0};
}

static void restore_shard(void *data, size_t shard) {
  const Split *split = data;
  Progress *progress = &split->progress[shard];
  if (!progress->checkpoint)
    return;
  progress->has_moved = !braid__checkpoint_restore(progress->checkpoint);
  braid__fences_find(&split->shards.list.items[shard]);
}

static void give_up(Split *split, Setback setback) {
  size_t count = split->shards.list.count;
  braid__fan_out(&(BraidLoop){.count = count, .body = restore_shard, .data = split}, false);
  for (size_t i = 0; i < count; i++)
    if (split->progress[i].has_moved)
      braid_analyses_invalidate(split->frame->analyses);
  *split->setback = (Setback){split->index + setback.step, setback.why_whole};
  if (setback.why_whole)
    braid__text_puts(&split->why_whole, setback.why_whole);
  Transcript all = {0};
  BRAID_EACH (attempt, split->attempts)
    braid__transcript_append(&all, &attempt->output);
  braid__transcript_retract(&all);
}

static void intersect(AnalysisSet *set, const AnalysisSet *other) {
  size_t count = 0;
  BRAID_EACH (def, *set) {
    bool is_shared = false;
    BRAID_EACH (candidate, *other)
      is_shared |= *candidate == *def;
    if (is_shared)
      set->items[count++] = *def;
  }
  set->count = count;
}

/* Returns the kinds of C++ analysis that the clone has preserved. */
static unsigned absorb(const Split *split, const BraidPass *clone) {
  BraidPass *first = split->passes[0];
  for (size_t i = 0; split->length == 1 && i < clone->view.num_statistics; i++)
    braid_pass_count(first, i, atomic_load_explicit(&clone->counts[i], memory_order_relaxed));
  if (clone->preserves_all)
    return ~0u;
  if (first->preserves_all) {
    BRAID_EACH (def, clone->preserved)
      braid_pass_preserve(first, *def);
  }
  intersect(&first->preserved, &clone->preserved);
  first->preserves_all = false;
  return clone->def ? 0 : braid__mlir_pass_preserved_kinds(clone->view.mlir);
}

/* The module keeps an analysis that it had, or that a pass computed in any shard, if every pass
 * since has preserved it in every shard. Takes and returns the kinds of its C++ analyses. */
static unsigned keep(const Split *split, unsigned computed) {
  split->passes[0]->preserves_all = true;
  for (size_t step = 0; step < split->length; step++) {
    unsigned preserved = ~0u;
    for (size_t shard = 0; shard < split->shards.list.count; shard++) {
      const Attempt *attempt = attempt_at(split, step, shard);
      computed |= attempt->analyses;
      preserved &= absorb(split, attempt->clone);
    }
    computed &= preserved;
  }
  return computed;
}

static void release_shard(void *data, size_t index) {
  const Split *split = data;
  for (size_t step = 0; step < split->length; step++)
    if (attempt_at(split, step, index)->clone)
      braid__pass_destroy(attempt_at(split, step, index)->clone);
  braid__checkpoint_destroy(split->progress[index].checkpoint);
  mlirOperationDestroy(split->shards.list.items[index].shell);
}

bool braid__split_run(Split *split) {
  Shards *shards = &split->shards;
  size_t count = shards->list.count;
  split->progress = BRAID_NEW_ARRAY(Progress, count);
  split->attempts.count = count * split->length;
  split->attempts.items = BRAID_NEW_ARRAY(Attempt, split->attempts.count);
  split->handover = (Handover){.parent = *braid__strand(), .opens_task_scopes = split->length == 1};
  split->handover.parent.exclusion = braid__exclusion_for_parallel_work(braid__strand()->exclusion);
  atomic_init(&split->end, split->length);

  braid__shards_cut(shards);
  run_shards(split);
  Setback setback = first_setback(split);
  if (is_set(setback))
    give_up(split, setback);
  braid__shards_merge(shards);

  /* The module's own analyses have seen nothing of what the shards did, or of its undoing. */
  CppAnalyses *analyses = split->frame->analyses->cpp;
  unsigned kinds = braid__cpp_analyses_kinds(analyses);
  braid__cpp_analyses_clear(analyses);
  braid__cpp_analyses_compute(analyses, is_set(setback) ? kinds : keep(split, kinds));

  braid__fan_out(&(BraidLoop){.count = count, .body = release_shard, .data = split}, false);
  free(split->attempts.items);
  free(split->progress);
  if (is_set(setback))
    split->length = 0;
  return !is_set(setback);
}
