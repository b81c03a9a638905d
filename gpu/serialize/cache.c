/* An entry appears by rename, whole, and writers of one key write the same bytes; so no lock is
 * needed. Its checksum covers the key as well as the object, which catches an entry that is
 * damaged, cut short, or under the wrong name. */
#include "serialize/cache.h"

#include "braid/gpu.h"
#include "support/output.h"

#include <llvm-c/Core.h>
#include <llvm/Config/llvm-config.h>

static const char header[] = "braid kernel 1\n"; /* the number is the format's version */

enum { HEADER_SIZE = sizeof header - 1, HASH_SIZE = LLVM_BLAKE3_OUT_LEN };

struct Cache {
  char *directory; /* null if the cache is off */
  char *salt;
};

/* Its address is also the key under which a runner keeps a cache of its own. */
static Cache *default_cache;

static Cache *create(const char *directory, const char *salt) {
  Cache *cache = BRAID_NEW(Cache);
  cache->directory = directory ? braid__format("%s", directory) : NULL;
  cache->salt = braid__format("%s", salt ? salt : "");
  return cache;
}

static void destroy(void *data) {
  Cache *cache = data;
  free(cache->directory);
  free(cache->salt);
  free(cache);
}

void braid_gpu_set_cache(const char *directory, const char *salt) {
  if (default_cache)
    destroy(default_cache);
  default_cache = create(directory, salt);
}

void braid_gpu_set_runner_cache(BraidRunner *runner, const char *directory, const char *salt) {
  braid_runner_set_data(runner, (const void *)&default_cache, create(directory, salt), destroy);
}

const Cache *braid__cache_of(const BraidRunner *runner) {
  const Cache *own = runner ? braid_runner_data(runner, (const void *)&default_cache) : NULL;
  const Cache *cache = own ? own : default_cache;
  return cache && cache->directory ? cache : NULL;
}

const char *braid__cache_salt(const Cache *cache) { return cache->salt; }

/* The length goes first, so that no two lists of parts hash alike. */
void braid__cache_add_to_key(llvm_blake3_hasher *key, MlirStringRef part) {
  uint64_t length = part.length;
  llvm_blake3_hasher_update(key, &length, sizeof length);
  llvm_blake3_hasher_update(key, part.data, part.length);
}

/* A shared LLVM may have been upgraded since Braid was compiled. While it has not, the key holds
 * the header's spelling of the version, with any suffix, as the keys of release 0.1 do. */
static void add_running_version(llvm_blake3_hasher *key) {
  unsigned major = 0, minor = 0, patch = 0;
  LLVMGetVersion(&major, &minor, &patch);
  bool is_same =
      major == LLVM_VERSION_MAJOR && minor == LLVM_VERSION_MINOR && patch == LLVM_VERSION_PATCH;
  char *version = braid__format("%u.%u.%u", major, minor, patch);
  braid__cache_add_to_key(key, braid__ref(is_same ? LLVM_VERSION_STRING : version));
  free(version);
}

llvm_blake3_hasher *braid__cache_begin_key(const Cache *cache) {
  llvm_blake3_hasher *key = BRAID_NEW(llvm_blake3_hasher);
  llvm_blake3_hasher_init(key);
  add_running_version(key);
  braid__cache_add_to_key(key, braid__ref(cache->salt));
  return key;
}

static char *path_of(const Cache *cache, const llvm_blake3_hasher *key) {
  uint8_t hash[HASH_SIZE];
  llvm_blake3_hasher_finalize(key, hash, sizeof hash);
  Text path = {0};
  braid__text_printf(&path, "%s/", cache->directory);
  for (size_t i = 0; i < sizeof hash; i++)
    braid__text_printf(&path, "%02x", hash[i]);
  braid__text_puts(&path, ".kernel");
  return braid__text_string(&path);
}

static void checksum(const llvm_blake3_hasher *key, MlirStringRef object, uint8_t sum[HASH_SIZE]) {
  llvm_blake3_hasher both = *key;
  braid__cache_add_to_key(&both, object);
  llvm_blake3_hasher_finalize(&both, sum, HASH_SIZE);
}

static bool decode(const llvm_blake3_hasher *key, const Text *entry, Text *object) {
  if (entry->length < HEADER_SIZE + HASH_SIZE || memcmp(entry->data, header, HEADER_SIZE) != 0)
    return false;
  MlirStringRef payload = {entry->data + HEADER_SIZE + HASH_SIZE,
                           entry->length - HEADER_SIZE - HASH_SIZE};
  uint8_t sum[HASH_SIZE];
  checksum(key, payload, sum);
  if (memcmp(sum, entry->data + HEADER_SIZE, HASH_SIZE) != 0)
    return false;
  braid__collect(payload, object);
  return true;
}

bool braid__cache_load(const Cache *cache, const llvm_blake3_hasher *key, Text *object) {
  char *path = path_of(cache, key);
  Text entry = {0};
  bool found = braid__text_add_file(&entry, path) == 0 && decode(key, &entry, object);
  free(entry.data);
  free(path);
  return found;
}

Problem braid__cache_store(const Cache *cache, const llvm_blake3_hasher *key, const Text *object) {
  uint8_t sum[HASH_SIZE];
  checksum(key, braid__text_ref(object), sum);
  Text entry = {0};
  braid__text_puts(&entry, header);
  braid__text_add(&entry, (const char *)sum, sizeof sum);
  braid__text_add(&entry, object->data, object->length);
  char *path = path_of(cache, key);
  braid__make_parent_directories(path);
  int error = braid__output_save(path, entry.data, entry.length);
  free(path);
  free(entry.data);
  return error ? braid__problem("cannot write to the kernel cache: %s", strerror(error)) : NULL;
}
