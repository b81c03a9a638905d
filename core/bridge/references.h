/* What an op refers to that lies outside it: symbols, and the things that can change with no op
 * being touched. Any number of threads may ask at once, of IR that nothing is changing. */
#ifndef BRAID_BRIDGE_REFERENCES_H
#define BRAID_BRIDGE_REFERENCES_H

#include "bridge/digest.h"
#include "facts/ops.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each thread remembers answers by the addresses of attributes and types, which a later context may
 * use again. Call this before asking about a context that may be new. */
void braid__references_forget(void);

/* What an op, without its regions, has in its attributes and result types; or what a type has. */
enum {
  REFERS_TO_SYMBOL = 1,
  REFERS_TO_MUTABLE = 2, /* a resource, or a mutable type or attribute that may yet change */
  REFERS_TO_BODIES = 4,  /* the op's reach is REACH_BODIES */
  REFERS_TO_MODULE = 8,  /* it is REACH_MODULE */
};

/* `terms` must be braid__digest_shared_terms of the op. */
unsigned braid__op_references(MlirOperation op, Digest terms);
unsigned braid__type_references(MlirType type);

/* Whether the op reads the body of any symbol but the one that it is in. */
bool braid__op_reads_other_symbols(MlirOperation op);

/* @root, or @root::@nested and perhaps more. The names last as long as the context. */
typedef struct Reference {
  MlirStringRef root, nested;
} Reference;

/* Visits each symbol reference in the op's attributes and result types, at any depth. The op's
 * regions are left out. This is slow, so first ask whether it has any. */
void braid__op_visit_references(MlirOperation op, void (*visit)(Reference reference, void *data),
                                void *data);

#ifdef __cplusplus
}
#endif
#endif
