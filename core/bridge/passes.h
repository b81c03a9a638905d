/* MLIR's passes and pass managers, one call at a time. */
#ifndef BRAID_BRIDGE_PASSES_H
#define BRAID_BRIDGE_PASSES_H

#include "braid/pass.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Managers */

/* The manager nests passes implicitly. */
MlirOpPassManager braid__manager_create(MlirStringRef anchor);
void braid__manager_destroy(MlirOpPassManager manager);

/* Replaces the manager's anchor and passes. It goes on nesting passes implicitly. */
bool braid__manager_parse(MlirOpPassManager manager, MlirStringRef text,
                          MlirStringCallback on_error, void *data);
MlirStringRef braid__manager_anchor(MlirOpPassManager manager);
size_t braid__manager_size(MlirOpPassManager manager);
MlirPass braid__manager_pass(MlirOpPassManager manager, size_t index);

/* The number by which MLIR tells whether it has initialized the manager. It is 0 in a new manager,
 * and a copy inherits it. */
unsigned braid__manager_generation(MlirOpPassManager manager);
void braid__manager_set_generation(MlirOpPassManager manager, unsigned generation);

/* Merges neighbouring adaptors, as MLIR does before it runs a manager. Reports a pass that does not
 * suit its anchor, and returns false. */
bool braid__manager_merge_adaptors(MlirOpPassManager manager, MlirContext context);

/* An adaptor is the pass that holds nested managers. Any other pass has none. */
size_t braid__adaptor_size(MlirPass pass);
MlirOpPassManager braid__adaptor_manager(MlirPass pass, size_t index);

/* Whether this MLIR lays out its managers and adaptors as the calls above expect. */
bool braid__manager_layout_holds(void);

/* Passes */

bool braid__mlir_pass_is_registered(MlirStringRef name);
MlirStringRef braid__mlir_pass_name(MlirPass pass);
MlirStringRef braid__mlir_pass_title(MlirPass pass);
const void *braid__mlir_pass_class(MlirPass pass);
bool braid__mlir_pass_has_anchor(MlirPass pass);
void braid__mlir_pass_print(MlirPass pass, MlirStringCallback callback, void *data);
bool braid__mlir_pass_accepts(MlirPass pass, MlirOperation op);

bool braid__mlir_pass_initialize(MlirPass pass, MlirContext context);

/* Whether this very object, and not one that it was cloned from, has been initialized by the call
 * above, been marked, or run. */
bool braid__mlir_pass_is_initialized(MlirPass pass);
void braid__mlir_pass_mark_initialized(MlirPass pass);

/* `name` must be that of a registered op. */
bool braid__mlir_pass_accepts_name(MlirPass pass, MlirIdentifier name);

/* Instrumentation takes the copy for one of `original`, which may be `pass` itself. */
MlirPass braid__mlir_pass_clone(MlirPass pass, MlirPass original);
void braid__mlir_pass_destroy(MlirPass pass);

/* Reads the option that `def` describes: a number into `number` or `real`, a string or each item
 * of a list through `text`. Returns false if the pass has no such option. */
bool braid__mlir_pass_option(MlirPass pass, const BraidOptionDef *def, int64_t *number,
                             double *real, MlirStringCallback text, void *data);

/* What passes need: dialects, extensions, and the threading that braid/braid.hpp declares. */

void braid__mlir_pass_add_needs(MlirPass pass, MlirDialectRegistry needs);
void braid__needs_add(MlirDialectRegistry needs, MlirDialectRegistry more);
bool braid__needs_declare(MlirDialectRegistry needs, BraidThreading threading);

/* Returns the name of a dialect of `needs` that is not loaded, or null data. */
MlirStringRef braid__needs_missing_dialect(MlirDialectRegistry needs, MlirContext context);
bool braid__needs_missing_extension(MlirDialectRegistry needs, MlirContext context);

/* Adds `needs` to the context and loads its dialects. */
void braid__needs_load(MlirDialectRegistry needs, MlirContext context);

/* Until the second call, has the context call `before` and `after` around loading a registered
 * dialect by name, which is how the parser loads them. */
typedef struct LoadWatch LoadWatch;
LoadWatch *braid__context_watch_loading(MlirContext context, void (*before)(void),
                                        void (*after)(void));
void braid__context_stop_watching(LoadWatch *watch);

#ifdef __cplusplus
}
#endif
#endif
