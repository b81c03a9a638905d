/* A split is a speculation. Each shard takes a checkpoint, and then goes through the passes and the
 * verification between them, without waiting for any other.
 *
 * Shards cannot know what the whole pass would have said: a type converter complains of a type only
 * once, a conversion stops at its first error, and a walk may go backwards. So their work is kept
 * only if all of them succeed in silence. Otherwise they *roll back* to their checkpoints, and
 * the pass runs whole. Its diagnostics, and the IR that a failure leaves, are then MLIR's own.
 *
 * A shard that needs a rollback stops the others at that pass, and a diagnostic does so the moment
 * that it is made. They still go through the passes before it, so the earliest pass with a rollback
 * is found on every schedule. */
#include "split/speculation.h"

#include "bridge/checkpoint.h"
#include "bridge/context.h"
#include "split/rounds.h"

typedef struct Speculation Speculation;

/* One pass on one shard. */
typedef struct Attempt {
  Speculation *speculation;
  size_t shard, step;
  BraidPass *clone;    /* each has its own, so that no state can depend on the schedule */
  const char *failure; /* or null */
  atomic_bool has_diagnostic;
  Rounds rounds;
  unsigned analyses; /* the kinds that it left in the shard's cache */
  Rollback rollback;
} Attempt;

/* Written by the shard's task. */
typedef struct Progress {
  Checkpoint *checkpoint;
  OpTally tally;
  bool is_verified; /* in these steps, and since its last change */
  bool has_moved;   /* restoring it gave an op or a block another address */
} Progress;

struct Speculation {
  const SplitSite *site;
  BraidPass *const *passes;
  size_t length;
  Shards *shards;

  Loop loop;                     /* of the attempts; it is cut at the first step that is in vain */
  Progress *progress;            /* for each shard */
  BRAID_ARRAY(Attempt) attempts; /* by step, and then by shard */
};

/* In a shard */

static Attempt *attempt_at(const Speculation *speculation, size_t step, size_t shard) {
  return &speculation->attempts.items[step * speculation->shards->list.count + shard];
}

static const Shard *shard_of(const Attempt *attempt) {
  return &attempt->speculation->shards->list.items[attempt->shard];
}

/* No shard begins this step, or a later one, from now on. */
static void stop_at(Speculation *speculation, size_t step) {
  braid__loop_cut(&speculation->loop, step * speculation->shards->list.count);
}

static bool is_stopped(const Attempt *attempt) {
  const Speculation *speculation = attempt->speculation;
  return !braid__sequence_reaches(speculation->loop.collector.sequence,
                                  (size_t)(attempt - speculation->attempts.items));
}

static void note_diagnostic(void *data) {
  Attempt *attempt = data;
  atomic_store(&attempt->has_diagnostic, true);
  stop_at(attempt->speculation, attempt->step);
}

static bool is_silent(const Attempt *attempt) {
  return !atomic_load(&attempt->has_diagnostic) &&
         braid__position_is_empty(braid__strand()->position);
}

static void call_clone(void *data) {
  Attempt *attempt = data;
  const SplitSite *site = attempt->speculation->site;
  attempt->failure =
      site->run_pass(site->data, attempt->clone, shard_of(attempt)->op, &attempt->analyses);
  if (!attempt->failure && !braid__separators_remain(shard_of(attempt)))
    attempt->failure = "it removes an empty module";
}

/* A trace counts each op of the module once, the module itself in the first shard. */
static void tally_copies(const Attempt *attempt, OpTally *tally) {
  if (attempt->speculation->site->runner->num_instruments > 0)
    tally->uncounted = braid__copies_size(shard_of(attempt)) + (attempt->shard > 0);
}

static void run_pass(Attempt *attempt) {
  Speculation *speculation = attempt->speculation;
  MlirOperation shard_op = shard_of(attempt)->op;
  attempt->clone =
      braid__instances_clone(speculation->site->plan, speculation->passes[attempt->step]);
  OpTally *tally = &speculation->progress[attempt->shard].tally;
  BraidScope scope = {0};
  if (speculation->length > 1) {
    ScopeInfo info = braid__scope_of_pass(attempt->clone, shard_op);
    info.tally = tally;
    tally_copies(attempt, tally);
    braid__scope_enter(&scope, speculation->site->runner, info);
    braid__shards_note(speculation->shards, &scope);
  }
  attempt->rounds = braid__follow_rounds(shard_op, call_clone, attempt);
  if (!attempt->clone->preserves_all || !attempt->clone->prototype->facts.is_trusted)
    tally->ops = 0;
  if (speculation->length > 1 && !attempt->failure)
    tally_copies(attempt, tally);
  braid__scope_leave(&scope, false);
}

static bool verify_children(const Attempt *attempt) {
  BraidScope scope;
  braid__scope_enter(&scope, attempt->speculation->site->runner,
                     (ScopeInfo){.kind = BRAID_SCOPE_VERIFY});
  bool valid = true;
  BRAID_EACH_OWN_CHILD (child, shard_of(attempt))
    valid = valid && (is_stopped(attempt) || braid__op_verify(child, true));
  braid__scope_leave(&scope, false);
  return valid && is_silent(attempt);
}

/* What the stubs of the shard's functions have from them. */
static Digest digest_of_functions(const Attempt *attempt) {
  Digest digest = 0;
  BRAID_EACH_OWN_CHILD (child, shard_of(attempt))
    if (braid__stub_drops_body(child))
      digest = braid__digest_add(digest, braid__digest_terms(child));
  return digest;
}

static bool are_alike(MlirOperation shard_op, MlirOperation module) {
  return braid__digest_terms(shard_op) == braid__digest_terms(module) &&
         mlirLocationEqual(mlirOperationGetLocation(shard_op), mlirOperationGetLocation(module));
}

static const char *why_not_kept(Attempt *attempt, bool has_next) {
  Speculation *speculation = attempt->speculation;
  if (attempt->failure)
    return attempt->failure;
  if (!is_silent(attempt))
    return "it has something to say";
  if (!are_alike(shard_of(attempt)->op, speculation->shards->module))
    return "it changes the module itself";
  if (attempt->analyses & KIND_OTHER)
    return "it leaves an analysis for later passes";
  /* A change in any shard has MLIR verify them all. */
  Progress *progress = &speculation->progress[attempt->shard];
  if (!has_next || !speculation->site->run->verifies ||
      (progress->is_verified && attempt->clone->preserves_all))
    return NULL;
  progress->is_verified = verify_children(attempt);
  return progress->is_verified ? NULL : "the verifier has something to say after it";
}

static void take_step(Attempt *attempt) {
  Speculation *speculation = attempt->speculation;
  if (braid__is_cancelled(speculation->site->runner)) {
    attempt->rollback = (Rollback){attempt->step, "the run is cancelled"};
    return;
  }
  bool has_next = attempt->step + 1 < speculation->length;
  bool stubs_matter = has_next && speculation->shards->has_copies;
  Digest before = stubs_matter ? digest_of_functions(attempt) : 0;
  run_pass(attempt);
  const char *reason = why_not_kept(attempt, has_next);
  if (reason)
    attempt->rollback = (Rollback){attempt->step, reason};
  else if (stubs_matter && digest_of_functions(attempt) != before)
    attempt->rollback = (Rollback){attempt->step + 1, NULL}; /* the next pass needs new stubs */
}

static void run_attempt(void *data, size_t index) {
  Speculation *speculation = data;
  size_t count = speculation->shards->list.count, shard = index % count;
  Attempt *attempt = &speculation->attempts.items[index];
  *attempt = (Attempt){speculation, shard, .step = index / count};
  braid__strand()->on_diagnostic = note_diagnostic;
  braid__strand()->on_diagnostic_data = attempt;
  take_step(attempt);
  if (braid__is_rollback(attempt->rollback))
    stop_at(speculation, attempt->rollback.step);
}

static void run_shard(void *data, size_t shard) {
  Speculation *speculation = data;
  const Shards *shards = speculation->shards;
  if (braid__sequence_reaches(speculation->loop.collector.sequence, shard))
    speculation->progress[shard].checkpoint =
        braid__checkpoint_take(shards->list.items[shard].op, shards->costs.items[shard]);
  for (size_t index = shard; index < speculation->loop.count; index += shards->list.count)
    braid__loop_take(&speculation->loop, index);
}

static void describe_shard(void *data, size_t shard, BraidTaskInfo *info) {
  const Speculation *speculation = data;
  *info = braid__task_info("shard", braid__first_own_child(&speculation->shards->list.items[shard]),
                           speculation->passes[0]->name);
}

/* A shard's diagnostic only says that there is one, so no op is printed for it. That setting is the
 * context's, and is left alone unless the split has a driver's context to itself. */
static Sequence *run_shards(Speculation *speculation) {
  MlirContext context = mlirOperationGetContext(speculation->site->module);
  bool showed_ops =
      speculation->site->is_alone && braid__context_show_ops_in_diagnostics(context, false);
  Sequence *output =
      braid__loop_run(&speculation->loop,
                      &(BraidLoop){speculation->shards->list.count, run_shard, speculation,
                                   speculation->shards->costs.items, .describe = describe_shard});
  if (showed_ops)
    braid__context_show_ops_in_diagnostics(context, true);
  return output;
}

/* After the join */

static Rollback first_rollback(Speculation *speculation) {
  for (size_t step = 0; step < speculation->length; step++) {
    Rollback first = {0};
    Rounds all = {0};
    for (size_t shard = 0; shard < speculation->shards->list.count; shard++) {
      const Attempt *attempt = attempt_at(speculation, step, shard);
      if (!first.why_whole && braid__is_rollback(attempt->rollback))
        first = attempt->rollback;
      all.reported |= attempt->rounds.reported;
      all.needed |= attempt->rounds.needed;
    }
    if (!first.why_whole && (all.needed & ~all.reported))
      first = (Rollback){step, "the greedy driver would have stopped sooner than in a shard"};
    if (braid__is_rollback(first))
      return first;
  }
  return (Rollback){0, braid__declarations_choose(speculation->shards)};
}

static void restore_shard(void *data, size_t shard) {
  const Speculation *speculation = data;
  Progress *progress = &speculation->progress[shard];
  if (!progress->checkpoint)
    return;
  progress->has_moved = !braid__checkpoint_restore(progress->checkpoint);
  braid__separators_find(&speculation->shards->list.items[shard]);
}

static void give_up(Speculation *speculation) {
  size_t count = speculation->shards->list.count;
  braid__split_loop(count, restore_shard, speculation, false);
  for (size_t i = 0; i < count; i++)
    if (speculation->progress[i].has_moved)
      braid_analyses_invalidate(speculation->site->analyses);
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
static unsigned absorb(const Speculation *speculation, const BraidPass *clone) {
  BraidPass *first = speculation->passes[0];
  for (size_t i = 0; speculation->length == 1 && i < clone->view.num_statistics; i++)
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
static unsigned keep(const Speculation *speculation, unsigned computed) {
  speculation->passes[0]->preserves_all = true;
  for (size_t step = 0; step < speculation->length; step++) {
    unsigned preserved = ~0u;
    for (size_t shard = 0; shard < speculation->shards->list.count; shard++) {
      const Attempt *attempt = attempt_at(speculation, step, shard);
      computed |= attempt->analyses;
      preserved &= absorb(speculation, attempt->clone);
    }
    computed &= preserved;
  }
  return computed;
}

static void release_shard(void *data, size_t index) {
  const Speculation *speculation = data;
  for (size_t step = 0; step < speculation->length; step++)
    if (attempt_at(speculation, step, index)->clone)
      braid__pass_destroy(attempt_at(speculation, step, index)->clone);
  braid__checkpoint_destroy(speculation->progress[index].checkpoint);
  mlirOperationDestroy(speculation->shards->list.items[index].op);
}

Rollback braid__speculate(const SplitSite *site, BraidPass *const *passes, size_t length,
                          Shards *shards) {
  Speculation *speculation = &(Speculation){site, passes, length, .shards = shards};
  size_t count = shards->list.count;
  speculation->progress = BRAID_NEW_ARRAY(Progress, count);
  speculation->attempts.count = count * speculation->length;
  speculation->attempts.items = BRAID_NEW_ARRAY(Attempt, speculation->attempts.count);
  speculation->loop = (Loop){.collector.parent = *braid__strand(),
                             .count = count * length,
                             .item = run_attempt,
                             .data = speculation,
                             .flow = FLOW_NONE,
                             .opens_task_scopes = length == 1};

  braid__shards_cut(shards);
  Sequence *output = run_shards(speculation);
  Rollback rollback = first_rollback(speculation);
  if (braid__is_rollback(rollback))
    give_up(speculation);
  braid__sequence_retract(output);
  braid__shards_merge(shards);

  /* The module's own analyses have seen nothing of what the shards did, or of its undoing. */
  CppAnalyses *analyses = speculation->site->analyses->cpp;
  unsigned kinds = braid__cpp_analyses_kinds(analyses);
  braid__cpp_analyses_clear(analyses);
  braid__cpp_analyses_compute(analyses,
                              braid__is_rollback(rollback) ? kinds : keep(speculation, kinds));

  braid__split_loop(count, release_shard, speculation, false);
  free(speculation->attempts.items);
  free(speculation->progress);
  return rollback;
}
