/* A manager's cached results.
 *
 * They form a list that grows at its head, by compare-and-swap. The thread that links a result in
 * computes it; others that find it unfinished sleep on its state.
 *
 * No wait can be circular. A result's dependencies are finished before it is linked in, and while
 * it is being computed its thread may wait only for results of ops strictly under its own.
 *
 * When the op is erased the list is retired, not destroyed, since the pass may still hold a result.
 */
#include "analysis/manager.h"

#include "scope/scope.h"
#include "support/os.h"

enum { RESULT_COMPUTING, RESULT_AWAITED, RESULT_READY };

/* No real chain of dependencies is this long, so one that is must be a cycle. */
enum { MAX_DEPENDENCY_DEPTH = 64 };

struct Result {
  const BraidAnalysisDef *def;
  Result *next;           /* older; a result's dependencies are always older than it */
  Result *retired_before; /* at the head of a retired list: the one retired before it */
  atomic_uint state;
  void *value; /* published by the store of RESULT_READY */
};

static Result *find(Result *result, const BraidAnalysisDef *def) {
  while (result && result->def != def)
    result = result->next;
  return result;
}

static Result *newest(const BraidAnalyses *analyses) {
  return atomic_load_explicit(&analyses->results, memory_order_acquire);
}

static bool is_ready(const Result *result) {
  return result && atomic_load_explicit(&result->state, memory_order_acquire) == RESULT_READY;
}

void *braid_analyses_cached(const BraidAnalyses *analyses, const BraidAnalysisDef *analysis) {
  Result *result = find(newest(analyses), analysis);
  return is_ready(result) ? result->value : NULL;
}

static void compute_in_scope(void *data) {
  Result *result = data;
  BraidAnalyses *analyses = braid__strand()->computing;
  MlirOperation op = braid_analyses_op(analyses);
  BraidScope scope;
  braid__scope_enter(
      &scope, analyses->runner,
      (ScopeInfo){.kind = BRAID_SCOPE_ANALYSIS, .name = braid__ref(result->def->name), .op = op});
  result->value = result->def->compute(analyses, op);
  braid__scope_leave(&scope, false);
}

static void compute(BraidAnalyses *analyses, Result *result) {
  Strand strand = braid__strand_inherit();
  strand.computing = analyses;
  strand.computing_def = result->def;
  braid__strand_run(&strand, compute_in_scope, result);
  if (atomic_exchange(&result->state, RESULT_READY) == RESULT_AWAITED)
    braid__wake_waiters(&result->state);
}

static void await(BraidAnalyses *analyses, Result *result) {
  unsigned state = RESULT_COMPUTING;
  if (!atomic_compare_exchange_strong(&result->state, &state, RESULT_AWAITED) &&
      state == RESULT_READY)
    return;
  BraidScope scope;
  braid__scope_enter(&scope, analyses->runner, (ScopeInfo){.kind = BRAID_SCOPE_WAIT});
  braid__wait_while(&result->state, RESULT_AWAITED);
  braid__scope_leave(&scope, false);
}

void braid__results_retire(BraidAnalyses *analyses) {
  Result *head = atomic_exchange(&analyses->results, NULL);
  if (head)
    head->retired_before = atomic_exchange(&analyses->retired, head);
}

static void notice_erasure(Watchpoint *erasure) {
  braid__results_retire((BraidAnalyses *)((char *)erasure - offsetof(BraidAnalyses, erasure)));
}

/* No pass can preserve what a stage asks for, so that goes before any pass could replace the op. */
static bool is_for_a_stage(void) {
  const Strand *strand = braid__strand();
  return strand && strand->run && !strand->pass;
}

/* Returns the finished result, or null if its dependencies never end. */
static Result *obtain(BraidAnalyses *analyses, const BraidAnalysisDef *def, int depth) {
  Result *result = find(newest(analyses), def);
  if (is_ready(result))
    return result;
  if (depth == MAX_DEPENDENCY_DEPTH)
    return NULL;
  for (const BraidAnalysisDef *const *needed = def->dependencies; needed && *needed; needed++)
    if (!obtain(analyses, *needed, depth + 1))
      return NULL;

  if (!is_for_a_stage())
    braid__watchpoint_set(&analyses->erasure, analyses->entry.key, notice_erasure);
  Result *fresh = BRAID_NEW(Result);
  fresh->def = def;
  fresh->next = newest(analyses);
  while (!(result = find(fresh->next, def)))
    if (atomic_compare_exchange_weak(&analyses->results, &fresh->next, fresh)) {
      compute(analyses, fresh);
      return fresh;
    }
  free(fresh);
  await(analyses, result);
  return result;
}

static bool depends_on(const BraidAnalysisDef *def, const BraidAnalysisDef *other) {
  const BraidAnalysisDef *const *needed = def->dependencies;
  while (needed && *needed && *needed != other)
    needed++;
  return needed && *needed;
}

static bool may_ask(const Strand *strand, const BraidAnalyses *analyses,
                    const BraidAnalysisDef *def) {
  if (!strand || !strand->computing)
    return true;
  if (strand->computing == analyses)
    return depends_on(strand->computing_def, def);
  while (analyses && analyses != strand->computing)
    analyses = analyses->parent;
  return analyses != NULL;
}

void *braid_analyses_get(BraidAnalyses *analyses, const BraidAnalysisDef *analysis) {
  const Strand *strand = braid__strand();
  bool allowed = may_ask(strand, analyses, analysis);
  Result *result = allowed ? obtain(analyses, analysis, 0) : NULL;
  if (result)
    return result->value;
  MlirLocation location = mlirOperationGetLocation(braid_analyses_op(analyses));
  if (allowed)
    braid_emit(location, MlirDiagnosticError, "the dependencies of analysis '%s' form a cycle",
               analysis->name);
  else
    braid_emit(location, MlirDiagnosticError,
               "analysis '%s' asked for '%s', which is neither one of its dependencies nor an "
               "analysis of a nested op",
               strand->computing_def->name, analysis->name);
  return NULL;
}

static bool survives(const BraidAnalysisDef *def, const AnalysisSet *kept) {
  bool named = false;
  BRAID_EACH (candidate, *kept)
    named |= *candidate == def;
  for (const BraidAnalysisDef *const *needed = def->dependencies; named && needed && *needed;
       needed++)
    named = survives(*needed, kept);
  return named;
}

/* Returns what is left of the list. It goes newest first, so that a result is destroyed before
 * those that it may point into. */
static Result *destroy_all_but(Result *head, const AnalysisSet *kept) {
  for (Result **link = &head, *result; (result = *link);) {
    if (kept && survives(result->def, kept)) {
      link = &result->next;
      continue;
    }
    *link = result->next;
    if (result->value && result->def->destroy)
      result->def->destroy(result->value);
    free(result);
  }
  return head;
}

void braid__results_keep_only(BraidAnalyses *analyses, const AnalysisSet *kept) {
  for (Result *head; (head = atomic_load_explicit(&analyses->retired, memory_order_relaxed));) {
    atomic_store_explicit(&analyses->retired, head->retired_before, memory_order_relaxed);
    destroy_all_but(head, NULL);
  }
  Result *head = newest(analyses);
  if (head)
    atomic_store_explicit(&analyses->results, destroy_all_but(head, kept), memory_order_relaxed);
}
