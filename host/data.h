/* Large constants, which go from MLIR's attributes to the object as bytes.
 *
 * LLVM would make a constant of each row or element, and it and the linker would each copy the
 * result. So it is given only a *placeholder*: a variable of the right size in a section of its own
 * that, like .bss, has no contents. Once the parts are joined, each such section's header is
 * changed to point past the end of the object, and the bytes are written there. */
#ifndef BRAID_HOST_DATA_H
#define BRAID_HOST_DATA_H

#include "common.h"

#include <llvm-c/Types.h>

/* A constant up to this size is left to LLVM, which can then fold loads from it. */
enum { MAX_FOLDED_BYTES = 16 << 10 };

typedef struct Data {
  uint64_t size;        /* in the object; 0 if the global is not data */
  MlirStringRef source; /* all of it, or for a splat one element */
  bool is_splat;
  bool is_packed; /* the source has a bit for each byte */
} Data;

/* What an llvm.mlir.global holds, for a little-endian target. */
Data braid__data_of(MlirOperation global);

bool braid__data_is_zero(const Data *data);

/* Gives `write` the bytes in pieces, so that a splat is never whole in memory. */
void braid__data_write(const Data *data, MlirStringCallback write, void *user_data);

#endif
