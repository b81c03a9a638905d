/* However an entry of the kernel cache is damaged, a load misses or gives the stored object.
 * The input is two bytes that say where to splice, and then what to splice in. */
#include "braid/gpu.h"
#include "fuzz/fuzz.h"
#include "serialize/cache.h"
#include "support/output.h"
#include "support/process.h"

#include <glob.h>

static Scratch directory;
static llvm_blake3_hasher *key;
static Text object, entry;
static glob_t files;

static void finish(void) { braid__scratch_remove(&directory); }

static void store_one_entry(void) {
  CHECK(braid__scratch_make(&directory) == 0 && atexit(finish) == 0);
  braid_gpu_set_cache(directory.path, NULL);
  key = braid__cache_begin_key(braid__cache_of(NULL));
  braid__text_puts(&object, "an object");
  CHECK(!braid__cache_store(braid__cache_of(NULL), key, &object));
  char *pattern = braid__format("%s/*", directory.path);
  CHECK(glob(pattern, 0, NULL, &files) == 0 && files.gl_pathc == 1);
  CHECK(braid__text_add_file(&entry, files.gl_pathv[0]) == 0);
  free(pattern);
}

static bool are_equal(const Text *a, const Text *b) {
  return a->length == b->length && (a->length == 0 || memcmp(a->data, b->data, a->length) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (!key)
    store_one_entry();
  if (size < 2)
    return 0;
  size_t kept = data[0] % (entry.length + 1), resumed = data[1] % (entry.length + 1);
  Text damaged = {0}, loaded = {0};
  braid__text_add(&damaged, entry.data, kept);
  braid__text_add(&damaged, (const char *)data + 2, size - 2);
  braid__text_add(&damaged, entry.data + resumed, entry.length - resumed);
  CHECK(braid__output_save(files.gl_pathv[0], damaged.data, damaged.length) == 0);
  bool is_hit = braid__cache_load(braid__cache_of(NULL), key, &loaded);
  CHECK(is_hit == are_equal(&damaged, &entry));
  CHECK(is_hit ? are_equal(&loaded, &object) : loaded.length == 0);
  free(loaded.data);
  free(damaged.data);
  return 0;
}
