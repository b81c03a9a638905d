/* Searching an op's attributes and result types, or a type, to any depth. Each thread remembers
 * what it has searched, by address, until it is given another `generation`. */
#ifndef BRAID_BRIDGE_REFERENCES_H
#define BRAID_BRIDGE_REFERENCES_H

#include "braid/ir.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
  REFERS_TO_SYMBOL = 1,
  REFERS_TO_MUTABLE = 2, /* a resource, or a mutable type or attribute that may yet change */
};

unsigned braid__search_op(MlirOperation op, uint64_t generation);
unsigned braid__search_type(MlirType type, uint64_t generation);

/* @root, or @root::@nested and perhaps more. The names last as long as the context. */
typedef struct Reference {
  MlirStringRef root, nested;
} Reference;

typedef void (*ReferenceFn)(Reference reference, void *data);
void braid__search_symbols(MlirOperation op, uint64_t generation, ReferenceFn visit, void *data);

#ifdef __cplusplus
}
#endif
#endif
