/* What MLIR looks at when it names aliases. It goes through a module with a printer that only
 * looks, and through each type and attribute that this meets with another. These see the same, in
 * the same order, and any number of threads may use them at once. */
#ifndef BRAID_BRIDGE_ELEMENTS_H
#define BRAID_BRIDGE_ELEMENTS_H

#include "braid/io.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum SeenAs {
  SEEN_AS_TYPE,
  SEEN_AS_OWN_TYPE, /* that of the attribute whose parts these are; it comes last */
  SEEN_AS_ATTRIBUTE,
  SEEN_AS_UNTYPED_ATTRIBUTE, /* a part that is printed without its type */
  SEEN_AS_OP_LOCATION,
} SeenAs;

/* `what` is the pointer in an MlirType or an MlirAttribute, and is never null. */
typedef void (*See)(const void *what, SeenAs as, void *data);

/* Shows the types and attributes in the text of a module, or of just its body. */
void braid__observe_module(MlirOperation module, MlirOpPrintingFlags flags, See see, void *data);
void braid__observe_body(MlirOperation module, MlirOpPrintingFlags flags, See see, void *data);

/* Looks into types and attributes, for one thread. */
typedef struct Inspector Inspector;
Inspector *braid__inspector_create(MlirContext context, See see, void *data);
void braid__inspector_destroy(Inspector *inspector);

/* Shows what is directly in its text. `see` may use the inspector meanwhile. */
void braid__inspect_parts(Inspector *inspector, const void *what, bool is_type);

/* The name that the alias hooks offer, which is empty if there is none, and lasts until the next
 * call. */
MlirStringRef braid__inspect_name(Inspector *inspector, const void *what, bool is_type);

/* Whether a hook has written some text and then declined, so that no name took the text up. */
bool braid__inspector_has_stray_text(const Inspector *inspector);

#ifdef __cplusplus
}
#endif
#endif
