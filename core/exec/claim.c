/* Claims are intention locks that fail instead of waiting.
 *
 * Each op from the pass's down to a target has a word: EXCLUSIVE if a pipeline is in flight on it,
 * else the number that are in flight under it. A claim goes down the path, adding one to each word,
 * and takes the target's from zero. Two claims that overlap meet in one word, so one is refused.
 *
 * The word of the pass's own op is in the call, and the others are in the analysis managers. A pass
 * inside a pipeline thus has words of its own for the whole of that pipeline's target: those under
 * the target are out of anyone else's reach while it is EXCLUSIVE.
 *
 * An op is read only once its word is held, and so errors do not show it. Progress: lock-free. */
#include "exec/claim.h"

#include "braid/dynamic.h"

#include <assert.h>

enum { EXCLUSIVE = -1 };

static void refuse(MlirOperation target, const char *reason) {
  braid_emit(mlirOperationGetLocation(target), MlirDiagnosticError,
             "cannot run a dynamic pipeline on this '%.*s': %s",
             BRAID_REF_ARGS(braid__op_name(target)), reason);
}

/* Tests of a C++ pass expect MLIR's own words where MLIR refuses too. Its error shows the op, which
 * is safe only if nothing else is running. */
static void refuse_as_mlir(const PassCall *call, MlirOperation target, const char *reason,
                           const char *mlir_words) {
  if (call->pass->def)
    refuse(target, reason);
  else if (braid__strand()->exclusion.concurrency == CONCURRENCY_NONE)
    braid_emit_op_error(target, "%s", mlir_words);
  else
    braid_emit(mlirOperationGetLocation(target), MlirDiagnosticError, "'%.*s' op %s",
               BRAID_REF_ARGS(braid__op_name(target)), mlir_words);
}

static atomic_int *word_of(PassCall *call, BraidAnalyses *analyses) {
  return analyses == call->frame->analyses ? &call->claims : &analyses->claims;
}

static bool share(atomic_int *word) {
  int count = atomic_load(word);
  while (count != EXCLUSIVE && !atomic_compare_exchange_weak(word, &count, count + 1)) {
  }
  return count != EXCLUSIVE;
}

static void unshare_above(PassCall *call, BraidAnalyses *analyses, bool changed) {
  while (analyses != call->frame->analyses) {
    analyses = analyses->parent;
    if (changed)
      atomic_store_explicit(&analyses->has_changed_inside, true, memory_order_relaxed);
    assert(atomic_load(word_of(call, analyses)) > 0);
    atomic_fetch_sub(word_of(call, analyses), 1);
  }
}

static BraidAnalyses *claim_path(PassCall *call, MlirOperation target, OpPath *path) {
  BraidAnalyses *analyses = call->frame->analyses;
  while (path->count > 0 && share(word_of(call, analyses)))
    analyses = braid__analyses_child(analyses, path->items[--path->count]);
  int found = 0;
  if (path->count == 0 &&
      atomic_compare_exchange_strong(word_of(call, analyses), &found, EXCLUSIVE))
    return analyses;

  unshare_above(call, analyses, false);
  if (path->count > 0)
    refuse(target, "another is in flight on an op around it");
  else
    refuse(target, found == EXCLUSIVE ? "another is in flight on it"
                                      : "another is in flight on an op inside it");
  return NULL;
}

BraidAnalyses *braid__claim(PassCall *call, MlirOperation target) {
  _Static_assert(BRAID_MAX_DYNAMIC_DEPTH == 1024, "the message states the limit");
  BraidAnalyses *own = call->frame->analyses, *claimed = NULL;
  OpPath path = {0};
  if (!braid__op_path(call->frame->op, target, &path))
    refuse_as_mlir(call, target, "it is neither the pass's op nor nested under it",
                   "Trying to schedule a dynamic pipeline on an operation that isn't nested under "
                   "the current operation the pass is processing");
  else if (!braid_op_is_registered(target))
    refuse_as_mlir(call, target, "it is unregistered", BRAID_MLIR_UNREGISTERED);
  else if (!braid_op_is_isolated(target))
    refuse_as_mlir(call, target, "it is not IsolatedFromAbove", BRAID_MLIR_NOT_ISOLATED);
  else if (call->frame->depth >= BRAID_MAX_DYNAMIC_DEPTH)
    refuse(target, "dynamic pipelines are nested 1024 deep, which looks like runaway recursion");
  else
    claimed = claim_path(call, target, &path);
  free(path.items);

  if (!claimed)
    return NULL;
  /* A C++ pass changes ops without telling Braid. */
  if (atomic_exchange_explicit(&claimed->has_changed_inside, false, memory_order_relaxed) ||
      !call->pass->def)
    braid_analyses_invalidate(claimed);
  if (claimed != own && claimed->parent != own)
    atomic_store_explicit(&call->skipped_a_level, true, memory_order_relaxed);
  return claimed;
}

void braid__claim_release(PassCall *call, BraidAnalyses *target) {
  assert(atomic_load(word_of(call, target)) == EXCLUSIVE);
  /* The next claim of this op, or of one around it, sees all that the pipeline wrote. */
  atomic_store(word_of(call, target), 0);
  unshare_above(call, target, true);
}
