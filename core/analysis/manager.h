/* Analysis managers, as the rest of Braid sees them. */
#ifndef BRAID_ANALYSIS_MANAGER_H
#define BRAID_ANALYSIS_MANAGER_H

#include "analysis/child_map.h"
#include "braid/analysis.h"
#include "braid/runner.h"
#include "support/memory.h"

typedef struct Result Result;

struct BraidAnalyses {
  /* Constant. */
  ChildEntry entry; /* the key is the op */
  BraidAnalyses *parent;
  BraidRunner *runner;
  uint64_t stamp; /* tells the op from a later one at its address */

  /* Threads add to these at once; only the op's owner, alone, removes. */
  _Atomic(BraidAnalyses *) successor; /* the manager of a later op at this address */
  _Atomic(Result *) results;
  ChildMap children;

  /* For dynamic pipelines (exec/claim.c). */
  atomic_int claims;
  atomic_bool stale; /* one has changed an op under this one */
};

typedef BRAID_ARRAY(const BraidAnalysisDef *) AnalysisSet;

/* Returns a manager that is in no child map. `parent` may be null. */
BraidAnalyses *braid__analyses_create(BraidRunner *runner, BraidAnalyses *parent, MlirOperation op);
void braid__analyses_destroy(BraidAnalyses *analyses);

/* braid_analyses_nest, for a direct child. */
BraidAnalyses *braid__analyses_child(BraidAnalyses *parent, MlirOperation child);

/* The ops from under `ancestor` down to `op`, innermost first. */
typedef BRAID_ARRAY(MlirOperation) OpPath;

/* Returns false if `op` is neither `ancestor` nor nested under it. */
bool braid__op_path(MlirOperation ancestor, MlirOperation op, OpPath *path);

/* braid_op_cost, cached apart. Only some schedules ask for costs, so a pass must not be able to
 * tell whether one did. */
uint64_t braid__scheduling_cost(BraidAnalyses *analyses);

/* The next two are for the op's owner, while nobody else uses its managers. */

/* Drops all results but `kept`, at every depth, and the managers of ops that are gone. */
void braid__analyses_keep_only(BraidAnalyses *analyses, const AnalysisSet *kept);

/* Drops this manager's results but `kept`, which may be null; its children keep theirs. */
void braid__results_keep_only(BraidAnalyses *analyses, const AnalysisSet *kept);

#endif
