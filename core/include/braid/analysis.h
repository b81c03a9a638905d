/* Analyses, and the tree of managers that caches them.
 *
 * The tree mirrors the IR: a manager's parent is that of its op's parent. Unless a function says
 * otherwise, any number of threads may call it at once, on any managers, provided that nothing is
 * changing the ops concerned. Managers and results stay valid until the pass returns, or until it
 * runs a pipeline on, or invalidates, their op or one above it. */
#ifndef BRAID_ANALYSIS_H
#define BRAID_ANALYSIS_H

#include "braid/pass.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Its address is the analysis's identity. The structure never grows. */
struct BraidAnalysisDef {
  const char *name;

  /* Analyses of the same op that this one reads, then null. They are computed first, and this one
   * is dropped whenever one of them is. */
  const BraidAnalysisDef *const *dependencies;

  /* Returns the result, or null if there is none for this op. It may get its dependencies, any
   * analysis of a nested op, and whatever is cached; no other wait is sure to end. It may run on
   * behalf of any of the threads that ask, so it should leave diagnostics to them. */
  void *(*compute)(BraidAnalyses *analyses, MlirOperation op);
  void (*destroy)(void *result);
};

MlirOperation braid_analyses_op(const BraidAnalyses *analyses);

/* Null for the op that the run began on. */
BraidAnalyses *braid_analyses_parent(const BraidAnalyses *analyses);

/* Returns the manager of `op`, creating it and each one between on first use; all callers get the
 * same one, which its parent owns. Null if `op` is not the manager's op or nested under it. */
BraidAnalyses *braid_analyses_nest(BraidAnalyses *analyses, MlirOperation op);

/* Returns the result, computing it on first use. Of threads that race, one computes and the rest
 * wait. Returns null if `compute` did, and, with an error, if dependencies form a cycle or a
 * `compute` asks for what it may not. Only a manager at or under the pass's op may be asked. */
void *braid_analyses_get(BraidAnalyses *analyses, const BraidAnalysisDef *analysis);

/* Returns the result if it is already there, else null. This may be asked of any ancestor. */
void *braid_analyses_cached(const BraidAnalyses *analyses, const BraidAnalysisDef *analysis);

/* Drops every result of this manager, and every manager under it, which nobody may be using. A
 * pass calls it after changing an op that it will ask about again. */
void braid_analyses_invalidate(BraidAnalyses *analyses);

/* Erases `op`, which is nested under the manager's op, and its results with it. The results of an
 * op that is erased in any other way last until the pass returns, but no later op is given them. */
void braid_analyses_erase_op(BraidAnalyses *analyses, MlirOperation op);

/* The number of ops nested in an op, at any depth. The scheduler orders work by it. */
extern const BraidAnalysisDef braid_op_cost_analysis;
uint64_t braid_op_cost(BraidAnalyses *analyses);

/* The op's symbol table; a null one if it defines none. */
extern const BraidAnalysisDef braid_symbol_table_analysis;
MlirSymbolTable braid_symbol_table(BraidAnalyses *analyses);

/* Resolves a symbol reference, nested or flat, in the op's table. Null if nothing has the name. */
MlirOperation braid_symbol_lookup(BraidAnalyses *analyses, MlirAttribute reference);

#ifdef __cplusplus
}
#endif
#endif
