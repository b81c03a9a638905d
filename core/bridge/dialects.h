/* Which dialects a context or an op involves, and locking their printers. */
#ifndef BRAID_BRIDGE_DIALECTS_H
#define BRAID_BRIDGE_DIALECTS_H

#include "braid/ir.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each search returns the first dialect for which the test holds; `data` is null if there is none.
 * Threads may search at once, as long as no dialect is being loaded. */
typedef bool (*DialectTest)(MlirStringRef dialect, const void *data);

typedef enum DialectSet {
  DIALECTS_REGISTERED,
  DIALECTS_LOADED,
  DIALECTS_HOOKED_INTO_PRINTER, /* loaded, and asked for aliases and resources in every print */
} DialectSet;

MlirStringRef braid__find_dialect(MlirContext context, DialectSet set, DialectTest test,
                                  const void *data);

/* Searches `root` and all that is in it: ops, types, attributes and their parts, and locations if
 * asked to. The test gets each kind once, by a name such as "fir.type". */
typedef bool (*KindTest)(MlirStringRef dialect, MlirStringRef kind, void *data);
MlirStringRef braid__find_dialect_in_op(MlirOperation root, bool with_locations, KindTest test,
                                        void *data);

/* A lock around printing. `acquire` returns what `release` is to be given. */
typedef struct PrintLock {
  bool (*acquire)(MlirContext context);
  void (*release)(bool acquired);
} PrintLock;

/* From now on, the print hooks of each dialect that passes the test hold the lock, whoever calls
 * them. Those are the printers of its ops, types and attributes, and what names its aliases, values
 * and blocks. Every call must give the same test and lock. Nothing may be using the context. */
void braid__context_lock_print_hooks(MlirContext context, DialectTest test, PrintLock lock);

/* mlirOperationPrintWithFlags. It holds the lock only once it has verified the op. */
void braid__print_locked(MlirOperation op, MlirOpPrintingFlags flags, MlirStringCallback write,
                         void *data, PrintLock lock);

#ifdef __cplusplus
}
#endif
#endif
