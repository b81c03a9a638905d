/* The uniquer's table, under threads that all want the same keys. */
#include "braid/uniquer.h"
#include "helpers/test.h"
#include "support/hash.h"
#include "uniquer/table.h"

#include <pthread.h>

enum { THREADS = 4, KEYS = 4096 };

/* Its fields are not atomic, so that ThreadSanitizer checks how an instance is published. */
typedef struct Instance {
  _Alignas(8) unsigned number;
  const struct Instance *part;
  unsigned constructions, destructions;
} Instance;

typedef struct Trial {
  UniqueTable *table;
  uint64_t seed;
  uint32_t hash_mask;
  unsigned part_mask; /* the constructor of key N asks the same table for key N & part_mask */
  pthread_barrier_t start;
  atomic_uint threads_started;
  Instance instances[KEYS];
} Trial;

typedef struct Key {
  UniqueKey head;
  Trial *trial;
  unsigned number;
} Key;

static const Instance *get(Trial *trial, unsigned number);

static bool equals(const UniqueKey *key, const void *instance) {
  return ((const Instance *)instance)->number == ((const Key *)key)->number;
}

static void *construct(const UniqueKey *head) {
  const Key *key = (const Key *)head;
  Instance *instance = &key->trial->instances[key->number];
  instance->constructions++;
  if (key->number % 61 == key->trial->seed % 61)
    sched_yield();
  unsigned part = key->number & key->trial->part_mask;
  instance->part = part == key->number ? instance : get(key->trial, part);
  instance->number = key->number;
  return instance;
}

static const Instance *get(Trial *trial, unsigned number) {
  Key key = {{number & trial->hash_mask, equals, construct}, trial, number};
  return braid__unique_table_get(trial->table, &key.head);
}

/* Pairs of threads take the keys in the same order, and so race for each. */
static void *get_all(void *data) {
  Trial *trial = data;
  uint64_t seed = trial->seed * THREADS + atomic_fetch_add(&trial->threads_started, 1) / 2;
  unsigned stride = (unsigned)braid__random(&seed) | 1, first = (unsigned)braid__random(&seed);
  pthread_barrier_wait(&trial->start);
  for (unsigned i = 0; i < KEYS; i++) {
    unsigned number = (first + i * stride) % KEYS;
    const Instance *instance = get(trial, number);
    CHECK(instance == &trial->instances[number] && instance->number == number);
    CHECK(instance->part->number == (number & trial->part_mask));
  }
  return NULL;
}

static void count_destruction(void *instance, void *data) {
  (void)data;
  ((Instance *)instance)->destructions++;
}

static void run_trials(uint32_t hash_mask, unsigned part_mask) {
  uint64_t first_seed = setting("BRAID_FIRST_SEED", 1);
  for (uint64_t seed = first_seed; seed < first_seed + setting("BRAID_SEEDS", 20); seed++) {
    Trial *trial = calloc(1, sizeof *trial);
    trial->table = braid__unique_table_create();
    trial->seed = seed;
    trial->hash_mask = hash_mask;
    trial->part_mask = part_mask;
    pthread_barrier_init(&trial->start, NULL, THREADS);
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
      assert_int_equal(pthread_create(&threads[i], NULL, get_all, trial), 0);
    for (size_t i = 0; i < THREADS; i++)
      pthread_join(threads[i], NULL);
    braid__unique_table_destroy(trial->table, count_destruction, NULL);
    for (size_t i = 0; i < KEYS; i++)
      if (trial->instances[i].constructions != 1 || trial->instances[i].destructions != 1)
        fail_msg("seed %llu: key %zu was constructed %u times and destroyed %u times",
                 (unsigned long long)seed, i, trial->instances[i].constructions,
                 trial->instances[i].destructions);
    pthread_barrier_destroy(&trial->start);
    free(trial);
  }
}

TEST(each_key_is_constructed_once_while_the_table_grows) {
  uint64_t growths = braid_uniquer_count(BRAID_UNIQUER_GROWTH);
  run_trials(~0u, ~0u);
  assert_true(braid_uniquer_count(BRAID_UNIQUER_GROWTH) > growths);
}

TEST(keys_with_one_hash_stay_apart) { run_trials(0xFF, ~0u); }

TEST(a_constructor_may_ask_its_own_table) { run_trials(~0u, ~0x55u); }

TEST(a_constructor_may_ask_for_keys_with_its_own_hash) { run_trials(~3u, ~3u); }

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_key_is_constructed_once_while_the_table_grows),
      cmocka_unit_test(keys_with_one_hash_stay_apart),
      cmocka_unit_test(a_constructor_may_ask_its_own_table),
      cmocka_unit_test(a_constructor_may_ask_for_keys_with_its_own_hash),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
