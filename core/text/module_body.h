/* The ops whose bodies the parser and the printer can cut. */
#ifndef BRAID_TEXT_MODULE_BODY_H
#define BRAID_TEXT_MODULE_BODY_H

#include "common.h"

/* Returns the body of a builtin.module or a gpu.module, if it is one block whose ops stand alone:
 * it has no argument or terminator, and no op defines a value. Otherwise returns null. */
MlirBlock braid__plain_body_of(MlirOperation op);

bool braid__defines_values(MlirBlock block);

/* Moves all ops of a block. */
void braid__move_ops_before(MlirBlock from, MlirOperation place);

#endif
