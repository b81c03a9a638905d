/* Claims are intention locks that fail instead of waiting.
 *
 * Each op from the pass's down to a target has a word: EXCLUSIVE if a pipeline is in flight on it,
 * else the number that are in flight under it. A claim goes down the path, adding one to each word,
 * and takes the target's from zero. Two claims that overlap meet in one word, so one is refused.
 *
 * The word of the pass's own op is in the pass, and the others are in the analysis managers. A pass
 * inside a pipeline thus has words of its own for the whole of that pipeline's target: those under
 * the target are out of anyone else's reach while it is EXCLUSIVE.
 *
 * Errors show no op, since a refused target may be changing. Progress: lock-free. */
#include "exec/claim.h"

#include "braid/dynamic.h"
#include "pass/pass.h"

enum { EXCLUSIVE = -1 };

static bool refuse(MlirOperation target, const char *reason) {
  braid_emit(mlirOperationGetLocation(target), MlirDiagnosticError,
             "cannot run a dynamic pipeline on this '%.*s': %s",
             BRAID_REF_ARGS(braid__op_name(target)), reason);
  return false;
}

bool braid__refuse_outsider(MlirOperation target) {
  return refuse(target, "it is neither the pass's op nor nested under it");
}

bool braid__check_depth(const Frame *frame, MlirOperation target) {
  _Static_assert(BRAID_MAX_DYNAMIC_DEPTH == 1024, "the message states the limit");
  return frame->depth < BRAID_MAX_DYNAMIC_DEPTH ||
         refuse(target,
                "dynamic pipelines are nested 1024 deep, which looks like runaway recursion");
}

static atomic_int *word_of(BraidPass *pass, BraidAnalyses *analyses) {
  return analyses == pass->frame->analyses ? &pass->claims : &analyses->claims;
}

static bool share(atomic_int *word) {
  int count = atomic_load(word);
  while (count != EXCLUSIVE && !atomic_compare_exchange_weak(word, &count, count + 1)) {
  }
  return count != EXCLUSIVE;
}

static void unshare_above(BraidPass *pass, BraidAnalyses *analyses, bool changed) {
  while (analyses != pass->frame->analyses) {
    analyses = analyses->parent;
    if (changed)
      atomic_store_explicit(&analyses->stale, true, memory_order_relaxed);
    atomic_fetch_sub(word_of(pass, analyses), 1);
  }
}

static BraidAnalyses *claim_path(BraidPass *pass, MlirOperation target, OpPath *path) {
  BraidAnalyses *analyses = pass->frame->analyses;
  while (path->count > 0 && share(word_of(pass, analyses)))
    analyses = braid__analyses_child(analyses, path->items[--path->count]);
  int found = 0;
  if (path->count == 0 &&
      atomic_compare_exchange_strong(word_of(pass, analyses), &found, EXCLUSIVE))
    return analyses;

  unshare_above(pass, analyses, false);
  if (path->count > 0)
    refuse(target, "another is in flight on an op around it");
  else
    refuse(target, found == EXCLUSIVE ? "another is in flight on it"
                                      : "another is in flight on an op inside it");
  return NULL;
}

BraidAnalyses *braid__claim(BraidPass *pass, MlirOperation target) {
  BraidAnalyses *own = pass->frame->analyses, *claimed = NULL;
  OpPath path = {0};
  if (!braid__op_path(pass->frame->op, target, &path))
    braid__refuse_outsider(target);
  else if (!braid_op_is_registered(target))
    refuse(target, "it is unregistered");
  else if (!braid_op_is_isolated(target))
    refuse(target, "it is not IsolatedFromAbove");
  else if (braid__check_depth(pass->frame, target))
    claimed = claim_path(pass, target, &path);
  free(path.items);

  if (!claimed)
    return NULL;
  if (atomic_exchange_explicit(&claimed->stale, false, memory_order_relaxed))
    braid_analyses_invalidate(claimed);
  if (claimed != own && claimed->parent != own)
    atomic_store_explicit(&pass->skipped_a_level, true, memory_order_relaxed);
  return claimed;
}

void braid__claim_release(BraidPass *pass, BraidAnalyses *target) {
  /* The next claim of this op, or of one around it, sees all that the pipeline wrote. */
  atomic_store(word_of(pass, target), 0);
  unshare_above(pass, target, true);
}
