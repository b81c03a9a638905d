/* The entry to the parser for programs that have no runner. */
#ifndef BRAID_PARSE_PARSE_H
#define BRAID_PARSE_PARSE_H

#include "braid/io.h"

/* braid_module_parse, with options. */
MlirOperation braid__module_read(MlirContext context, MlirStringRef source,
                                 const BraidParseOptions *options);

#endif
