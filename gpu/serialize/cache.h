/* The kernel cache: a file for each object, named by a hash of all that shaped it.
 * docs/reference/gpu.md has the format. Any number of threads and processes may use one cache at
 * once. */
#ifndef BRAID_GPU_SERIALIZE_CACHE_H
#define BRAID_GPU_SERIALIZE_CACHE_H

#include "braid/runner.h"
#include "common.h"
#include "support/problem.h"

#include <llvm-c/blake3.h>

typedef struct Cache Cache;

/* Returns the runner's cache, or else the default; null if that is off. `runner` may be null. */
const Cache *braid__cache_of(const BraidRunner *runner);

const char *braid__cache_salt(const Cache *cache);

/* Returns a key, for free(), that already holds the running LLVM's version and the salt. */
llvm_blake3_hasher *braid__cache_begin_key(const Cache *cache);
void braid__cache_add_to_key(llvm_blake3_hasher *key, MlirStringRef part);

/* Adds the object to `object` and returns true, if there is a sound entry. */
bool braid__cache_load(const Cache *cache, const llvm_blake3_hasher *key, Text *object);

/* Replaces any entry. */
BRAID_MUST_USE Problem braid__cache_store(const Cache *cache, const llvm_blake3_hasher *key,
                                          const Text *object);

#endif
