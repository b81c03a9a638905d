#ifndef BRAID_CHECK_ROUNDTRIP_H
#define BRAID_CHECK_ROUNDTRIP_H

#include <mlir-c/IR.h>

/* Checks that `op` comes back the same from generic text, and from bytecode, and reports it if not.
 * `make_context` returns a fresh context like the op's, or null; a shared one would rename
 * resources. With `verifies`, what comes back must be valid. */
bool braid__verify_roundtrip(MlirOperation op, bool verifies,
                             MlirContext (*make_context)(void *data), void *data);

#endif
