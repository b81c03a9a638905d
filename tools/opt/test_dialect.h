/* MLIR's `test` dialect and its test passes, which only braid-opt links. */
#ifndef BRAID_OPT_TEST_DIALECT_H
#define BRAID_OPT_TEST_DIALECT_H

#include <mlir-c/IR.h>

/* Does nothing in a build without their archives. */
void register_test_dialect(MlirDialectRegistry registry);

#endif
