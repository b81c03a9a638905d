/* Input that MLIR's parser would crash on, or refuse without naming the cause. */
#ifndef BRAID_PARSE_INPUT_H
#define BRAID_PARSE_INPUT_H

#include "braid/io.h"
#include "common.h"

static inline MlirStringRef braid__without_byte_order_mark(MlirStringRef text) {
  size_t length = braid__ref_starts_with(text, "\xEF\xBB\xBF") ? 3 : 0;
  return mlirStringRefCreate(text.data + length, text.length - length);
}

static inline bool braid__is_bytecode(MlirStringRef bytes) {
  return braid__ref_starts_with(bytes, "ML\xEFR");
}

/* Says what the bytes are instead of MLIR, and what to do; or returns null. */
const char *braid__misfit_of(MlirStringRef bytes);

/* Returns whether `part`, which `offset` bytes of the file precede, is fit to parse, and reports it
 * if not. */
bool braid__check_input(MlirContext context, MlirStringRef file_name, size_t offset,
                        MlirStringRef part);

/* Returns `op`, which was parsed from `part` and may be null, unless it nests too deep. Then this
 * reports it and returns null; the op is leaked, as destroying it would recurse. */
MlirOperation braid__check_parsed(MlirOperation op, MlirStringRef part);

#endif
