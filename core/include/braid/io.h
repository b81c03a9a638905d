/* Which dialects may be parsed and printed by several threads at once.
 *
 * MLIR asks neither of a dialect. Braid knows it of the upstream ones, and takes any other for
 * unsafe until it is told otherwise. */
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
};

/* Says which of those two hold of the dialect with this namespace, in place of what was known. It
 * need not be registered yet. `exceptions` names the ops, types and attributes of which neither
 * holds, as in "fir.type"; it ends with null, may be null, and must last for the process.
 * For start-up: nothing may parse or print meanwhile. */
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
