/* Hashes of all that a verifier can read in an op. They hold addresses, so they compare an op only
 * with itself at another time. They accept invalid IR, and threads may take them at once. */
#ifndef BRAID_BRIDGE_DIGEST_H
#define BRAID_BRIDGE_DIGEST_H

#include "braid/ir.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Callers use 0 for "none". A real one is 0 no more often than two collide. */
typedef uint64_t Digest;

/* The order of the words counts. */
static inline Digest braid__digest_add(Digest digest, uint64_t word) {
  __extension__ unsigned __int128 product =
      (unsigned __int128)(digest ^ word ^ 0xD1B54A32D192ED03u) * 0x9E3779B97F4A7C15u;
  return (uint64_t)product ^ (uint64_t)(product >> 64);
}

typedef struct Contents {
  Digest digest;
  size_t num_ops;
  bool has_block_address; /* an op whose verifier searches the body of another function */
} Contents;

/* Where the last walk found its ops. They are only prefetched, so they may be null or gone. */
typedef struct Trail {
  const char **ops;
  size_t capacity;
} Trail;

/* The op and everything in it, but not where it is. Rewrites the trail, which may be empty. */
Contents braid__digest_contents(MlirOperation op, Trail trail);

/* The op without its regions. */
Digest braid__digest_own_terms(MlirOperation op);

/* The same, with which regions are empty and the types of the others' arguments. */
Digest braid__digest_signature(MlirOperation op);

/* Unlike the others, this is the same in every process. */
uint64_t braid__digest_text(MlirStringRef text);

bool braid__op_is_function(MlirOperation op);

#ifdef __cplusplus
}
#endif
#endif
