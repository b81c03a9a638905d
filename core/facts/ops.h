/* Nearly every verifier, fold and pattern reads only its own function, the attributes of the ops
 * around it, and the symbols that its op names: of a function the signature and the attributes, and
 * of any other symbol the whole. Splitting and incremental verification provide for that much by
 * construction. Non-local ops are the exceptions, which tests/audit finds in MLIR's and Flang's
 * code. */
#ifndef BRAID_FACTS_OPS_H
#define BRAID_FACTS_OPS_H

#include "braid/ir.h"

/* Their bits lie above those of bridge/references.h. */
enum {
  READS_BODIES = 4,      /* it also reads the bodies of the functions that it names */
  READS_MODULE = 8,      /* it may read anything in the module */
  IS_READ_BY_USERS = 16, /* it is a symbol, other than a function, whose regions its users read */
};

/* Which of those hold of ops with this name. */
unsigned braid__op_facts(MlirStringRef name);

/* Whether the context could hold an op of any of these kinds. */
bool braid__context_has_nonlocal_ops(MlirContext context);

#endif
