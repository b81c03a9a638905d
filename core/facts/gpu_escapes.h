/* When a pass that writes the module around a function keeps within a gpu.module.
 *
 * A gpu.module is a symbol table, so most of what such a pass declares lands inside it. A few
 * patterns go on to the nearest builtin.module, and the ops that they match can be seen beforehand.
 */
#ifndef BRAID_FACTS_GPU_ESCAPES_H
#define BRAID_FACTS_GPU_ESCAPES_H

#include "common.h"

/* What makes a pass leave a gpu.module. All zero is a pass that never does. */
typedef struct Escapes {
  const char *const *ops; /* ends with null, and may be null */
  bool unranked_results;  /* it declares malloc and free to return an unranked memref */
} Escapes;

bool braid__can_escape(const Escapes *escapes);

/* Whether the gpu.module holds a cause of escape, or an op of a dialect that nobody has vetted. */
bool braid__holds_escape(const Escapes *escapes, MlirOperation module);

#endif
