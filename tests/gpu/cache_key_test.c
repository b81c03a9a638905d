/* Which LLVM's version a key of the kernel cache holds. The linker sends LLVMGetVersion here. */
#include "braid/gpu.h"
#include "helpers/test.h"
#include "serialize/cache.h"

#include <llvm/Config/llvm-config.h>

static unsigned upgrades;

void __wrap_LLVMGetVersion(unsigned *major, unsigned *minor, unsigned *patch);
void __wrap_LLVMGetVersion(unsigned *major, unsigned *minor, unsigned *patch) {
  *major = LLVM_VERSION_MAJOR;
  *minor = LLVM_VERSION_MINOR;
  *patch = LLVM_VERSION_PATCH + upgrades;
}

typedef struct Hash {
  uint8_t bytes[LLVM_BLAKE3_OUT_LEN];
} Hash;

static Hash key_after(unsigned count) {
  upgrades = count;
  braid_gpu_set_cache("unused", "salt");
  llvm_blake3_hasher *key = braid__cache_begin_key(braid__cache_of(NULL));
  Hash hash;
  llvm_blake3_hasher_finalize(key, hash.bytes, sizeof hash.bytes);
  free(key);
  return hash;
}

static Hash key_of_release_0_1(void) {
  const char *parts[] = {LLVM_VERSION_STRING, "salt"};
  llvm_blake3_hasher key;
  llvm_blake3_hasher_init(&key);
  for (size_t i = 0; i < BRAID_COUNT(parts); i++) {
    uint64_t length = strlen(parts[i]);
    llvm_blake3_hasher_update(&key, &length, sizeof length);
    llvm_blake3_hasher_update(&key, parts[i], length);
  }
  Hash hash;
  llvm_blake3_hasher_finalize(&key, hash.bytes, sizeof hash.bytes);
  return hash;
}

static void the_same_llvm_keeps_old_entries(void **state) {
  (void)state;
  Hash now = key_after(0), old = key_of_release_0_1();
  assert_memory_equal(&now, &old, sizeof now);
}

static void each_upgrade_has_entries_of_its_own(void **state) {
  (void)state;
  Hash none = key_after(0), one = key_after(1), two = key_after(2);
  assert_memory_not_equal(&none, &one, sizeof one);
  assert_memory_not_equal(&one, &two, sizeof one);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_same_llvm_keeps_old_entries),
                                     cmocka_unit_test(each_upgrade_has_entries_of_its_own)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
