/* Hashes of all that a verifier can read in an op. They hold addresses, so they compare an op only
 * with itself at another time. They accept invalid IR, and threads may take them at once. */
#ifndef BRAID_BRIDGE_DIGEST_H
#define BRAID_BRIDGE_DIGEST_H

#include "braid/ir.h"

#include <string.h>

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

/* `size` is a whole number of words. */
static inline Digest braid__digest_words(Digest digest, const char *words, size_t size) {
  for (uint64_t word = 0; size > 0; words += sizeof word, size -= sizeof word) {
    memcpy(&word, words, sizeof word);
    digest = braid__digest_add(digest, word);
  }
  return digest;
}

typedef struct Contents {
  Digest digest;
  size_t num_ops;

  /* Either lets a verifier change its mind while the digest stays the same. */
  bool holds_mutable; /* see bridge/references.h */
  bool reads_outside; /* some op is a non-local op, or some use lies in no block or in another op */
} Contents;

/* Where the last walk found its ops. They are only prefetched, so they may be null or gone. */
typedef struct Trail {
  const char **ops;
  size_t capacity;
} Trail;

/* The op and everything in it, but not where it is. Rewrites the trail, which may be empty. */
Contents braid__digest_contents(MlirOperation op, Trail trail);

/* The op without its regions, but for which are empty and the types of the others' arguments. */
Contents braid__digest_signature(MlirOperation op);

/* What a sibling's verifier can read, if it is no non-local op: all but the bodies of functions. */
Digest braid__digest_outline(MlirOperation op);

/* Enough to tell whether a rewrite could now do something else, and cheaper. It leaves out
 * locations, and what properties point to. */
Digest braid__digest_structure(MlirOperation op);

/* The op's name, attributes, result types and the bytes of its properties, in which many ops are
 * alike. */
Digest braid__digest_shared_terms(MlirOperation op);

/* Unlike the others, this is the same in every process. */
uint64_t braid__digest_text(MlirStringRef text);

bool braid__op_is_function(MlirOperation op);

#ifdef __cplusplus
}
#endif
#endif
