/* The hash of an op. It holds addresses, so it compares an op only with itself at another time. It
 * accepts invalid IR, and threads may take it at once. */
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

/* With none of these, a digest covers the op's terms, operands and successors, which of its regions
 * are empty, and the types of the others' arguments. It never covers where the op is. */
enum {
  DIGEST_NESTED = 1,  /* all that is in its regions too */
  DIGEST_DETAILS = 2, /* locations, and what properties point to, which cost the most */
  DIGEST_ALL = DIGEST_NESTED | DIGEST_DETAILS,
  DIGEST_LIKE_MLIR = 4, /* alone: just what MLIR's OperationFingerPrint covers */
};

/* What else a walk with DIGEST_DETAILS can find on its way. */
typedef struct DigestScan {
  unsigned (*op_references)(MlirOperation op, Digest terms);
  unsigned (*type_references)(MlirType type); /* for the arguments of blocks */

  /* Where the last walk found its ops, which this one prefetches and rewrites. They may be gone. */
  const char **addresses;
  size_t num_addresses;

  /* The results, which start as zero. */
  size_t num_ops;
  unsigned references; /* the union of what those functions returned */
  bool has_stray_uses; /* some use lies in no block or in another op */
} DigestScan;

/* A digest is a sum with one term for each op. So a change in a nested op changes its digest and
 * that of every op around it by the same amount. `scan` may be null. */
Digest braid__digest(MlirOperation op, unsigned parts, DigestScan *scan);

/* The part that many ops share: the name, attributes, result types and bytes of the properties. */
Digest braid__digest_terms(MlirOperation op);

/* This one is the same in every process. */
uint64_t braid__digest_text(MlirStringRef text);

bool braid__op_is_function(MlirOperation op);

#ifdef __cplusplus
}
#endif
#endif
