/* MLIR's passes and pass managers, one call at a time. */
#ifndef BRAID_BRIDGE_PASSES_H
#define BRAID_BRIDGE_PASSES_H

#include "braid/pass.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Defined in mlir_internals.cpp, the one file that reaches past MLIR's public interface. */

/* Whether this MLIR lays out its nesting adaptor as mlir_internals.cpp expects. */
bool braid__adaptor_layout_holds(void);

/* An adaptor is the pass that holds nested managers. Any other pass has none. */
size_t braid__adaptor_size(MlirPass pass);
MlirOpPassManager braid__adaptor_manager(MlirPass pass, size_t index);

/* Does nothing if the manager was last initialized with this `generation`. */
bool braid__manager_initialize(MlirOpPassManager manager, MlirContext context, unsigned generation);

/* Whether `manager` verifies after each pass. */
bool braid__manager_verifies(MlirPassManager manager);

bool braid__mlir_pass_initialize(MlirPass pass, MlirContext context);
MlirPass braid__mlir_pass_clone(MlirPass pass);
bool braid__mlir_pass_accepts(MlirPass pass, MlirOperation op);

/* `name` must be that of a registered op. */
bool braid__mlir_pass_accepts_name(MlirPass pass, MlirIdentifier name);

/* Reads the option that `def` describes: a number into `number` or `real`, a string or each item
 * of a list through `text`. Returns false if the pass has no such option. */
bool braid__mlir_pass_option(MlirPass pass, const BraidOptionDef *def, int64_t *number,
                             double *real, MlirStringCallback text, void *data);

/* MLIR's cache of its own analyses of one op. */
typedef struct NativeAnalyses NativeAnalyses;

/* `parent`, which may be null, is only read. If `watched`, computing an analysis calls
 * braid__native_analysis_begin and _end. */
NativeAnalyses *braid__native_analyses_create(MlirOperation op, NativeAnalyses *parent,
                                              bool watched);
void braid__native_analyses_clear(NativeAnalyses *analyses);
void braid__native_analyses_destroy(NativeAnalyses *analyses);

/* Receives a pass's own calls of runPipeline, with the cache that the pipeline should use. */
typedef bool (*NativePipelineFn)(MlirOpPassManager manager, MlirOperation op,
                                 NativeAnalyses *analyses, void *data);

typedef struct NativeOutcome {
  bool failed, preserved_all;
} NativeOutcome;

/* Runs one pass, then drops what it did not preserve from `analyses`. */
NativeOutcome braid__mlir_pass_run(MlirPass pass, MlirOperation op, NativeAnalyses *analyses,
                                   NativePipelineFn run_pipeline, void *data);

/* Returns the name of a dialect of `needs` that is not loaded, the text "an extension" if the
 * context lacks one of those, or null data. */
MlirStringRef braid__registry_find_missing(MlirDialectRegistry needs, MlirContext context);

/* From now on, has the context call `before` and `after` around loading a registered dialect by
 * name, which is how the parser loads them. */
void braid__context_watch_loading(MlirContext context, void (*before)(void), void (*after)(void));

/* Defined in passes.cpp. */

/* The manager nests passes implicitly. */
MlirOpPassManager braid__manager_create(MlirStringRef anchor);
void braid__manager_destroy(MlirOpPassManager manager);

/* Replaces the manager's anchor and passes. It goes on nesting passes implicitly. */
bool braid__manager_parse(MlirOpPassManager manager, MlirStringRef text,
                          MlirStringCallback on_error, void *data);
MlirStringRef braid__manager_anchor(MlirOpPassManager manager);
size_t braid__manager_size(MlirOpPassManager manager);
MlirPass braid__manager_pass(MlirOpPassManager manager, size_t index);

bool braid__mlir_pass_is_registered(MlirStringRef name);
MlirStringRef braid__mlir_pass_name(MlirPass pass);
MlirStringRef braid__mlir_pass_title(MlirPass pass);
bool braid__mlir_pass_has_anchor(MlirPass pass);
void braid__mlir_pass_print(MlirPass pass, MlirStringCallback callback, void *data);
void braid__mlir_pass_destroy(MlirPass pass);
void braid__mlir_pass_add_needs(MlirPass pass, MlirDialectRegistry needs);

/* Calls `work` as a "pass-execution" action, which a debugger or counter may log or skip. */
void braid__mlir_pass_act(MlirPass pass, MlirOperation op, void (*work)(void *), void *data);

/* Adds `needs` to the context and loads its dialects. */
void braid__registry_load(MlirDialectRegistry needs, MlirContext context);

/* Defined in stand_in.cpp. A stand-in holds a C pass's place, and its options, in MLIR's pass
 * managers. */
MlirPass braid__stand_in_create(const BraidPassDef *def);

/* Under that name, MLIR makes stand-ins for whatever `*def` is at the time. */
void braid__stand_in_register(const BraidPassDef *const *def);

/* Null if the pass is not a stand-in. */
const BraidPassDef *braid__stand_in_def(MlirPass pass);

/* Defined in C, for the bridge to call. */
void braid__native_analysis_begin(MlirStringRef name, MlirOperation op);
void braid__native_analysis_end(void);

/* Runs a stand-in that one of MLIR's own pass managers has reached. */
bool braid__run_hosted(MlirPass stand_in, MlirOperation op);

#ifdef __cplusplus
}
#endif
#endif
