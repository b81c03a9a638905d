/* What MLIR's pass manager does around one pass: its analyses, its state and its instrumentation.
 */
#ifndef BRAID_BRIDGE_EXECUTION_H
#define BRAID_BRIDGE_EXECUTION_H

#include <mlir-c/Pass.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Instrumentation */

/* An mlir::PassInstrumentor, which calls each mlir::PassInstrumentation of a manager. */
typedef struct Instrumentor Instrumentor;

/* Null if the manager has no instrumentation. */
Instrumentor *braid__manager_instrumentor(MlirPassManager manager);

/* The pass that a pipeline runs under, and the thread that is running that pass. */
typedef struct PipelineParent {
  uint64_t thread;
  MlirPass pass;
} PipelineParent;

/* For a pass that the calling thread runs. */
PipelineParent braid__pipeline_parent(MlirPass pass);

/* `anchor` is null for "any". */
void braid__instrumentor_before_pipeline(Instrumentor *instrumentor, MlirIdentifier anchor,
                                         PipelineParent parent);
void braid__instrumentor_after_pipeline(Instrumentor *instrumentor, MlirIdentifier anchor,
                                        PipelineParent parent);
void braid__instrumentor_before_pass(Instrumentor *instrumentor, MlirPass pass, MlirOperation op);
void braid__instrumentor_after_pass(Instrumentor *instrumentor, MlirPass pass, MlirOperation op,
                                    bool failed);

typedef struct AnalysisHooks {
  void (*before)(MlirStringRef name, MlirOperation op);
  void (*after)(void);
} AnalysisHooks;

/* Returns an instrumentor that calls `hooks` around the computing of an analysis, and inside those
 * the hooks of `inner`, which may be null. It takes a lock of its own around each. */
Instrumentor *braid__instrumentor_create(const AnalysisHooks *hooks, Instrumentor *inner);
void braid__instrumentor_destroy(Instrumentor *instrumentor);

/* Like braid__instrumentor_create with no inner one, but the calling thread owns it, and keeps the
 * hooks of its first call. */
Instrumentor *braid__instrumentor_of_thread(const AnalysisHooks *hooks);

/* Analyses */

/* MLIR's cache of the C++ analyses of one op, and of those that a pass asked of ops under it. */
typedef struct CppAnalyses CppAnalyses;

/* Each returns an empty cache. The first makes one whose passes can read `above`, which does not
 * own it. The second makes a root; `instrumentor` may be null. */
CppAnalyses *braid__cpp_analyses_create_under(MlirOperation op, CppAnalyses *above);
CppAnalyses *braid__cpp_analyses_create(MlirOperation op, Instrumentor *instrumentor);
void braid__cpp_analyses_destroy(CppAnalyses *analyses);

/* Whether it is a root, and has no analysis of its own op. */
bool braid__cpp_analyses_is_bare_root(const CppAnalyses *analyses);

/* Whether it has no analysis of its own op, and no cache for a child. */
bool braid__cpp_analyses_is_empty(const CppAnalyses *analyses);

/* Returns the cache that `analyses` owns for a child of its op, or null. */
CppAnalyses *braid__cpp_analyses_of_child(const CppAnalyses *analyses, MlirOperation child);

/* Drops what `pass`, which has just run, did not preserve. A null pass preserves nothing; an
 * analysis may still declare itself valid. */
void braid__cpp_analyses_invalidate(CppAnalyses *analyses, MlirPass pass);
void braid__cpp_analyses_clear(CppAnalyses *analyses);

/* The analyses that MLIR's vetted passes ask for, as bits. */
enum {
  KIND_DOMINANCE = 1,
  KIND_POST_DOMINANCE = 2,
  KIND_DATA_LAYOUT = 4,
  KIND_OTHER = 8, /* any other, or any of a child */
};

/* Which of them the cache has; and which a pass that has just run has preserved. */
unsigned braid__cpp_analyses_kinds(const CppAnalyses *analyses);
unsigned braid__mlir_pass_preserved_kinds(MlirPass pass);

/* Computes those of `kinds` that the cache lacks, but for KIND_OTHER. */
void braid__cpp_analyses_compute(CppAnalyses *analyses, unsigned kinds);

/* Passes */

/* Receives a pass's calls of runPipeline, from whichever thread makes them. */
typedef struct PipelineHandler {
  bool (*run)(struct PipelineHandler *self, MlirOpPassManager manager, MlirOperation target);
} PipelineHandler;

/* Gives the pass the state that the next four use. `handler` must outlast its run. */
void braid__mlir_pass_prepare(MlirPass pass, MlirOperation op, CppAnalyses *analyses,
                              PipelineHandler *handler);
void braid__mlir_pass_run(MlirPass pass);
bool braid__mlir_pass_has_failed(MlirPass pass);
bool braid__mlir_pass_preserves_all(MlirPass pass);

/* The handler of a running pass; null if MLIR's own pass manager is running it. */
PipelineHandler *braid__mlir_pass_handler(MlirPass pass);

/* Calls `work` as a "pass-execution" action, which a debugger or counter may log or skip. */
void braid__mlir_pass_act(MlirPass pass, MlirOperation op, void (*work)(void *), void *data);

#ifdef __cplusplus
}
#endif
#endif
