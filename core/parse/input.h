/* Input that MLIR's parser would crash on, or refuse without naming the cause. */
#ifndef BRAID_PARSE_INPUT_H
#define BRAID_PARSE_INPUT_H

#include "braid/io.h"

/* Says what the bytes are instead, and what to do; or returns null. */
const char *braid__why_not_mlir(MlirStringRef bytes);

/* Returns whether `text`, which may be bytecode, is fit to parse, and reports it if not. */
bool braid__check_input(MlirContext context, MlirStringRef text, const BraidParseOptions *options);

#endif
