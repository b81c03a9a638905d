/* Nearly every verifier, fold and pattern reads only its own function, the attributes of the ops
 * around it, and the symbols that its op names: of a function the signature and the attributes, and
 * of any other symbol the whole. Splitting and incremental verification provide for that much by
 * construction. These are the exceptions, which tests/audit finds in MLIR's and Flang's code. */
#ifndef BRAID_FACTS_OPS_H
#define BRAID_FACTS_OPS_H

#include "braid/ir.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum Reach {
  REACH_USUAL,
  REACH_BODIES, /* it also reads the bodies of the functions that it names */
  REACH_MODULE, /* it may read anything in the module */
} Reach;

Reach braid__reach_of(MlirStringRef op_name);

/* Whether the op is a symbol, other than a function, whose regions its users read. */
bool braid__is_read_by_users(MlirStringRef op_name);

/* Whether the context could hold an op of any of these kinds. */
bool braid__context_has_nonlocal_ops(MlirContext context);

#ifdef __cplusplus
}
#endif
#endif
