/* What an op refers to that lies outside it: symbols, and the things that can change with no op
 * being touched. Any number of threads may ask at once, of IR that nothing is changing. */
#ifndef BRAID_ANALYSIS_REFERENCES_H
#define BRAID_ANALYSIS_REFERENCES_H

#include "bridge/digest.h"
#include "bridge/references.h"
#include "facts/ops.h"

/* Each thread remembers answers by the addresses of attributes and types, which a later context may
 * use again. Call this before asking about a context that may be new. */
void braid__references_forget(void);

/* The REFERS_TO flags of a type; or those of an op without its regions, and its braid__op_facts.
 * `terms` must be braid__digest_terms of the op. */
unsigned braid__type_references(MlirType type);
unsigned braid__op_references(MlirOperation op, Digest terms);

/* Visits each symbol reference of the op, without its regions. Returns braid__op_references. */
unsigned braid__op_visit_references(MlirOperation op, ReferenceFn visit, void *data);

/* Whether the op ties symbols together: it reads the body of one that it is not in, or is one whose
 * regions its users read. Those symbols must not change while another is verified or folded. */
bool braid__op_is_tie(MlirOperation op);

#endif
