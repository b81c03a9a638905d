/* A look at bytecode before MLIR's reader has it. Any damage that is not named here is left to that
 * reader. */
#ifndef BRAID_PARSE_BYTECODE_H
#define BRAID_PARSE_BYTECODE_H

#include "parse/limits.h"

static inline bool braid__is_bytecode(MlirStringRef bytes) {
  return braid__ref_starts_with(bytes, "ML\xEFR");
}

/* These read any bytes. */
bool braid__is_cut_off_bytecode(MlirStringRef bytes);

/* Looks at the regions, and at the types and attributes that are stored as text. */
Excess braid__find_excess_in_bytecode(MlirStringRef bytes);

#endif
