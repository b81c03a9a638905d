/* What Braid may assume of a dialect: that threads can parse and print it at once, and that its
 * verifiers and rewrites keep to one function.
 *
 * MLIR asks none of this of a dialect. Braid knows it of the upstream ones, and assumes nothing of
 * any other until it is told. */
#ifndef BRAID_IO_H
#define BRAID_IO_H

#include <mlir-c/IR.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
  /* Parsing its ops, types and attributes changes nothing that another thread's parse can see,
   * other than through MLIR's uniquer. */
  BRAID_DIALECT_PARSES_SAFELY = 1,
  /* Printing them, and naming their aliases, likewise. */
  BRAID_DIALECT_PRINTS_SAFELY = 2,
  /* Its verifiers never look into the body of a function other than the one that they are in. */
  BRAID_DIALECT_VERIFIES_LOCALLY = 4,
  /* Its folders, canonicalization patterns and conversion patterns neither read nor change anything
   * outside the child of the module that they are in. So they look up no symbol. */
  BRAID_DIALECT_REWRITES_LOCALLY = 8,
};

/* Says which of those hold of the dialect with this namespace, in place of what was known. It
 * need not be registered yet. `exceptions` names the ops, types and attributes that are not safe
 * to parse or print, as in "fir.type"; it ends with null, may be null, and must last for the
 * process. For start-up: nothing may parse, print or run meanwhile. */
void braid_dialect_declare_safe(const char *dialect, unsigned safety,
                                const char *const *exceptions);

/* mlirOperationPrintWithFlags, for a pass or an instrument. If the context has loaded a dialect
 * that may not print safely, one such call in the process prints at a time. */
void braid_op_print(MlirOperation op, MlirOpPrintingFlags flags, MlirStringCallback write,
                    void *data);

/* Go around any other call that prints, to the same effect. Pass the result of the first to the
 * second, on the same thread. They nest, but a diagnostic handler must not call them. */
bool braid_printing_begin(MlirContext context);
void braid_printing_end(bool begun);

#ifdef __cplusplus
}
#endif
#endif
