/* Analysis managers, as the rest of Braid sees them. */
#ifndef BRAID_ANALYSIS_MANAGER_H
#define BRAID_ANALYSIS_MANAGER_H

#include "analysis/child_map.h"
#include "braid/analysis.h"
#include "bridge/execution.h"
#include "strand/runner.h"

typedef struct Result Result;

struct BraidAnalyses {
  /* Constant. */
  ChildEntry entry; /* the key is the op */
  BraidAnalyses *parent;
  BraidRunner *runner;
  BraidAnalyses *first; /* the oldest manager of an op at this address; often this one */

  /* Threads add to these at once; only the op's owner, alone, removes. */
  _Atomic(uint64_t) stamp; /* tells the op from a later one at its address; 0 until it is read */
  _Atomic(BraidAnalyses *) successor; /* the manager of a later op at this address */
  _Atomic(Result *) results;
  ChildMap children;

  /* Set, by its task, while a plan is running on the op. */
  CppAnalyses *cpp;
  bool owns_cpp;

  /* For dynamic pipelines (exec/claim.c). */
  atomic_int claims;              /* only that of `first` is used */
  atomic_bool has_changed_inside; /* one has changed an op under this one */
};

typedef BRAID_ARRAY(const BraidAnalysisDef *) AnalysisSet;

/* Returns a manager that is in no child map. `parent` may be null. */
BraidAnalyses *braid__analyses_create(BraidRunner *runner, BraidAnalyses *parent, MlirOperation op);
void braid__analyses_destroy(BraidAnalyses *analyses);

/* braid_analyses_nest, for a direct child. */
BraidAnalyses *braid__analyses_child(BraidAnalyses *parent, MlirOperation child);

/* The two halves of that. The first returns `first` for the child's address, and does not read the
 * op. The second reads it, so no pipeline may be running on it. */
BraidAnalyses *braid__analyses_at_address(BraidAnalyses *parent, MlirOperation child);
BraidAnalyses *braid__analyses_current(BraidAnalyses *first);

/* braid_op_cost, cached apart. Only some schedules ask for costs, so a pass must not be able to
 * tell whether one did. */
uint64_t braid__scheduling_cost(BraidAnalyses *analyses);

/* Whether the op holds one that reads the body of a sibling. It is cached with that cost. */
bool braid__reads_siblings(BraidAnalyses *analyses);

/* The next two are for the op's owner, while nobody else uses its managers. */

/* Drops all results but `kept`, at every depth, and the managers of ops that are gone. */
void braid__analyses_keep_only(BraidAnalyses *analyses, const AnalysisSet *kept);

/* Drops this manager's results but `kept`, which may be null; its children keep theirs. */
void braid__results_keep_only(BraidAnalyses *analyses, const AnalysisSet *kept);

/* cpp_analyses.c. These go around a plan, and set `cpp` meanwhile. A cache that has no other above
 * it gets `instrumentor`. Like MLIR, the second drops every C++ analysis of the op. */
void braid__cpp_analyses_open(BraidAnalyses *analyses, Instrumentor *instrumentor);
void braid__cpp_analyses_close(BraidAnalyses *analyses);

#endif
