/* MLIR's caches of C++ analyses, hung on Braid's tree of managers.
 *
 * MLIR keeps the caches of an op's children in a table with no lock, so Braid only ever reads that
 * table: a child has an entry there if the pass asked for an analysis of it. Any other op gets a
 * cache that its manager owns, and that is found through the child map. That cache need not outlive
 * the plan, since MLIR empties a cache at the end of each pipeline. */
#include "analysis/manager.h"

#include <assert.h>

/* Returns the cache of the op, setting `*is_own`, or else of the nearest op above it that has one.
 */
static CppAnalyses *nearest_cache(const BraidAnalyses *analyses, bool *is_own) {
  *is_own = analyses->cpp != NULL;
  if (analyses->cpp || !analyses->parent)
    return analyses->cpp;
  CppAnalyses *above = nearest_cache(analyses->parent, is_own);
  CppAnalyses *own =
      *is_own ? braid__cpp_analyses_of_child(above, braid_analyses_op(analyses)) : NULL;
  *is_own = own != NULL;
  return own ? own : above;
}

void braid__cpp_analyses_open(BraidAnalyses *analyses, Instrumentor *instrumentor) {
  assert(!analyses->cpp);
  MlirOperation op = braid_analyses_op(analyses);
  bool is_own;
  CppAnalyses *nearest = nearest_cache(analyses, &is_own);
  analyses->owns_cpp = !is_own;
  /* All caches under one root share its instrumentor's lock. So a cache is put under another only
   * if there is something to read there. */
  if (is_own)
    analyses->cpp = nearest;
  else if (nearest && !braid__cpp_analyses_is_bare_root(nearest))
    analyses->cpp = braid__cpp_analyses_create_under(op, nearest);
  else
    analyses->cpp = braid__cpp_analyses_create(op, instrumentor);
}

void braid__cpp_analyses_close(BraidAnalyses *analyses) {
  if (analyses->owns_cpp)
    braid__cpp_analyses_destroy(analyses->cpp);
  else
    braid__cpp_analyses_clear(analyses->cpp);
  analyses->cpp = NULL;
}
