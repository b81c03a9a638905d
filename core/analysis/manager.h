/* Analysis managers, as the rest of Braid sees them. */
#ifndef BRAID_ANALYSIS_MANAGER_H
#define BRAID_ANALYSIS_MANAGER_H

#include "analysis/child_map.h"
#include "analysis/watchpoint.h"
#include "braid/analysis.h"
#include "bridge/execution.h"
#include "runner/runner.h"

typedef struct Result Result;

struct BraidAnalyses {
  /* Constant. */
  ChildEntry entry; /* the key is the op */
  BraidAnalyses *parent;
  BraidRunner *runner;

  /* Threads add to these at once; only the op's owner, alone, removes. */
  _Atomic(Result *) results;
  _Atomic(Result *) retired; /* those of earlier ops at this address; see results.c */
  Watchpoint erasure;
  ChildMap children;

  /* Set, by its task, while a plan is running on the op. */
  CppAnalyses *cpp;
  bool owns_cpp;

  /* For dynamic pipelines (exec/claim.c). */
  atomic_int claims;
  atomic_bool has_changed_inside; /* one has changed an op under this one */
};

typedef BRAID_ARRAY(const BraidAnalysisDef *) AnalysisSet;

/* Returns a manager that is in no child map. `parent` may be null. */
BraidAnalyses *braid__analyses_create(BraidRunner *runner, BraidAnalyses *parent, MlirOperation op);
void braid__analyses_destroy(BraidAnalyses *analyses);

/* braid_analyses_nest, for a direct child. It does not read the op. */
BraidAnalyses *braid__analyses_child(BraidAnalyses *parent, MlirOperation child);

/* braid_op_cost, cached apart. Only some schedules ask for costs, so a pass must not be able to
 * tell whether one did. */
uint64_t braid__scheduling_cost(BraidAnalyses *analyses);

/* Whether the op is or holds a tie to its siblings (braid__op_is_tie), and so must have them hold
 * still. It is cached with that cost. */
bool braid__is_tied(BraidAnalyses *analyses);

/* The next two are for the op's owner, while nobody else uses its managers. */

/* Drops all results but `kept`, at every depth, and the managers of ops that are gone. */
void braid__analyses_keep_only(BraidAnalyses *analyses, const AnalysisSet *kept);

/* Drops this manager's results but `kept`, which may be null; its children keep theirs. */
void braid__results_keep_only(BraidAnalyses *analyses, const AnalysisSet *kept);

/* Hides this manager's results, which last until it next drops any. Any thread may call this. */
void braid__results_retire(BraidAnalyses *analyses);

/* cpp_analyses.c. These go around a plan, and set `cpp` meanwhile. A cache that has no other above
 * it gets `instrumentor`. Like MLIR, the second drops every C++ analysis of the op. */
void braid__cpp_analyses_open(BraidAnalyses *analyses, Instrumentor *instrumentor);
void braid__cpp_analyses_close(BraidAnalyses *analyses);

#endif
