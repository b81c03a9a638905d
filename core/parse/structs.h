/* A named struct of LLVM or SPIR-V keeps the first body that a parser gives it, for as long as its
 * context lasts. If a text has two, the error is at whichever is parsed last. */
#ifndef BRAID_PARSE_STRUCTS_H
#define BRAID_PARSE_STRUCTS_H

#include "common.h"

/* Returns false only if all of the text's bodies for each name are spelled the same. It reads any
 * bytes. */
bool braid__may_redefine_struct(MlirStringRef text);

#endif
