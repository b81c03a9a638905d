/* The elements, that is the types and attributes, that MLIR looks at when it names aliases. It goes
 * through a module with a printer that only looks, and through each element with another. These
 * walks see the same, in the same order, and any number of threads may use them at once. */
#ifndef BRAID_BRIDGE_ELEMENTS_H
#define BRAID_BRIDGE_ELEMENTS_H

#include "braid/io.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum UsedAs {
  USED_AS_TYPE,
  USED_AS_OWN_TYPE, /* that of the attribute whose children these are; it comes last */
  USED_AS_ATTRIBUTE,
  USED_AS_UNTYPED_ATTRIBUTE, /* a child that is printed without its type */
  USED_AS_OP_LOCATION,
} UsedAs;

/* `what` is the pointer in an MlirType or an MlirAttribute, and is never null. */
typedef void (*UseCallback)(const void *what, UsedAs as, void *data);

/* Shows the elements in the text of a module, or of just its body. */
void braid__walk_module_uses(MlirOperation module, MlirOpPrintingFlags flags, UseCallback callback,
                             void *data);
void braid__walk_body_uses(MlirOperation module, MlirOpPrintingFlags flags, UseCallback callback,
                           void *data);

/* Looks into elements, for one thread. */
typedef struct ElementWalker ElementWalker;
ElementWalker *braid__element_walker_create(MlirContext context, UseCallback callback, void *data);
void braid__element_walker_destroy(ElementWalker *walker);

/* Shows what is directly in its text. `callback` may use the walker meanwhile. */
void braid__walk_children(ElementWalker *walker, const void *what, bool is_type);

/* The name that the alias hooks offer, which is empty if there is none, and lasts until the next
 * call. */
MlirStringRef braid__alias_name_of(ElementWalker *walker, const void *what, bool is_type);

/* Whether a hook has written some text and then declined, so that no name took the text up. */
bool braid__element_walker_has_stray_text(const ElementWalker *walker);

#ifdef __cplusplus
}
#endif
#endif
