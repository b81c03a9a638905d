/* What is known to be valid in one module.
 *
 *   surface    what a sibling's verifier can see of a child: a function's signature, or the whole
 *              of any other op
 *   interface  what a child's verifier can see outside the child: the children's surfaces in order,
 *              the own terms of the module and the ops around it, and the context's dialects
 *   epoch      a stretch of time in which the interface has always been found the same
 *   key        a child's digest, bound to an epoch
 *
 * A verifier is a function of its child and the interface. So a check that a child has passed in
 * silence need not be made again while the child has the same key. Keys are taken from the IR
 * each time; nothing depends on what a pass says that it did. A child has no key if its verifier
 * can read anything else: a mutable type, a resource, an op in no block, or a sibling's body. */
#ifndef BRAID_VERIFY_CACHE_H
#define BRAID_VERIFY_CACHE_H

#include "analysis/child_map.h"
#include "analysis/references.h"
#include "bridge/verifier.h"
#include "strand/strand.h"

typedef struct Contents {
  Digest digest;
  size_t num_ops;

  /* Either lets a verifier change its mind while the digest stays the same. */
  bool holds_mutable; /* see bridge/references.h */
  bool reads_outside; /* some op is non-local, or some use lies in no block or in another op */
} Contents;

/* One task at a time owns a record. */
typedef struct Record {
  ChildEntry entry; /* the key is the child */

  /* As of the last update of the interface. */
  Digest surface;
  bool is_function, surface_is_mutable;

  /* As of the last digest. That update takes one of each child but the functions. */
  Contents contents;
  const char **addresses; /* see DigestScan */
  size_t num_addresses;

  /* The keys with which it last passed its verifier, and the check of its symbol uses; or 0. */
  Digest valid, uses_valid;

  uint64_t num_ops; /* in the child, or 0; it holds only while the module's verifier has a count */
} Record;

/* But for `module`, zero is an empty cache. */
typedef struct VerifyCache {
  MlirOperation module;
  ChildMap records;
  BRAID_ARRAY(Record *) children; /* as last listed */
  Digest interface;               /* 0 if it is not known, or can change unseen */
  uint64_t epoch;
  SharedSymbols *symbols; /* of this epoch; may be null */
} VerifyCache;

static inline MlirOperation braid__record_op(const Record *record) {
  return (MlirOperation){(void *)record->entry.key};
}

/* cache.c. Unless it says otherwise, each needs the cache and the module to itself. */

void braid__cache_close(VerifyCache *cache);

/* Begins a new epoch. */
void braid__cache_forget(VerifyCache *cache);

/* Fills `children`. Returns false if values or branches tie any of them together. */
bool braid__cache_list(VerifyCache *cache);

/* Finds the interface of the listed children, and begins a new epoch if it has changed. */
void braid__cache_update_interface(VerifyCache *cache);

/* Any number of threads may call the next three at once. */

/* With the `parts` of bridge/digest.h. `record` is the op's, for its owner, or null. */
Contents braid__contents_of(MlirOperation op, unsigned parts, const Record *record);

/* Null if the op was never listed. */
Record *braid__cache_find(VerifyCache *cache, MlirOperation child);

/* 0 for contents that must always be verified. */
Digest braid__cache_key(const VerifyCache *cache, Contents contents);

/* These two are for the record's owner. The first leaves its result in `contents`. */
void braid__record_digest(Record *record);
bool braid__surface_has_changed(const Record *record);

/* batches.c */

/* Neighbouring children, for one task. */
typedef struct Batch {
  Record **records;
  size_t count;
} Batch;

typedef BRAID_ARRAY(Batch) Batches;

/* Divides the listed children evenly. The caller frees `items`. */
Batches braid__cache_batches(const VerifyCache *cache);

/* Calls `body` for each index, in parallel if the context allows it. */
void braid__for_each_batch(size_t count, void (*body)(void *data, size_t index), void *data);

/* module.c */

typedef struct ModuleCheck {
  bool recursive;
  bool uses_keys; /* if not, it takes no digest, skips nothing and forgets everything */

  /* The results. */
  size_t num_checked; /* how many children it did not skip */
  uint64_t num_ops;   /* in the module, if each child's record now has its count; or 0 */
} ModuleCheck;

/* Emits nothing. Returns true only if MLIR's verifier would succeed without a diagnostic. */
bool braid__module_is_surely_valid(VerifyCache *cache, ModuleCheck *check);

#endif
