/* The child map, beside the mutex map and liburcu's hash table. The serial twin of each benchmark
 * is its run with one thread. In an iteration, each thread makes KEYS operations. */
#include "micro/map.h"

#include "suite.h"
#include "support/hash.h"
#include "support/memory.h"

#include <sched.h>

/* About as many functions as a large translation unit has. */
enum { KEYS = 1024, MAX_THREADS = 8 };

static void *create_lock_free(void) { return BRAID_NEW_ALIGNED(ChildMap, 1); }

static void *create_locked(void) {
  ChildMap *map = create_lock_free();
  map->locked = true;
  return map;
}

static void destroy(void *map) {
  braid__child_map_drain(map, NULL, NULL);
  free(map);
}

static ChildEntry *find(void *map, const void *key) { return braid__child_map_find(map, key); }

static ChildEntry *insert(void *map, MapEntry *entry) {
  return braid__child_map_insert(map, &entry->head);
}

static const Map lock_free_map = {"lockfree", NULL, NULL, create_lock_free, destroy, find, insert};
static const Map mutex_map = {"mutex", NULL, NULL, create_locked, destroy, find, insert};

/* What the threads of the running benchmark share. */
static struct {
  void *map;
  MapEntry entries[MAX_THREADS][KEYS];
  ChildEntry *answers[MAX_THREADS][KEYS];
  _Alignas(BRAID_CACHE_LINE) atomic_uint arrivals, meetings;
} shared;

/* One thread of it. */
typedef struct Player {
  BenchState *state;
  const Map *kind;
  int index;
  MapEntry *entries;
  ChildEntry **answers;
} Player;

/* A barrier that does not sleep, so that the threads leave it together and do contend. */
static void meet(const Player *player) {
  unsigned meeting = atomic_load(&shared.meetings);
  if (atomic_fetch_add(&shared.arrivals, 1) + 1 ==
      (unsigned)bench_definition(player->state)->threads) {
    atomic_store(&shared.arrivals, 0);
    atomic_fetch_add(&shared.meetings, 1);
  }
  while (atomic_load(&shared.meetings) == meeting)
    sched_yield();
}

/* Keys are spaced as ops are on a heap: ascending, aligned and irregular. Each seed has its own. */
static void choose_keys(const Player *player, uint64_t seed) {
  uintptr_t address = (seed + 1) << 32;
  for (size_t i = 0; i < KEYS; i++) {
    address += 16 * (4 + braid__random(&seed) % 256);
    player->entries[i].head.key = (const void *)address;
  }
}

static void replace_map(const Player *player, bool with_new) {
  meet(player);
  if (player->index == 0) {
    if (shared.map)
      player->kind->destroy(shared.map);
    shared.map = with_new ? player->kind->create() : NULL;
  }
  meet(player);
}

static void insert_all(const Player *player) {
  void *map = shared.map;
  for (size_t i = 0; i < KEYS; i++)
    player->answers[i] = player->kind->insert(map, &player->entries[i]);
}

/* Whether the map holds, under each key, the entry that its insert returned. */
static bool find_all(const Player *player) {
  void *map = shared.map;
  bool correct = true;
  for (size_t i = 0; i < KEYS; i++) {
    const void *key = player->entries[i].head.key;
    ChildEntry *found = player->kind->find(map, key);
    correct &= found && found == player->answers[i] && found->key == key;
  }
  return correct;
}

static bool time_lookups(const Player *player) {
  choose_keys(player, (uint64_t)player->index);
  replace_map(player, true);
  insert_all(player);
  bool correct = true;
  while (bench_next(player->state))
    correct &= find_all(player);
  return correct;
}

static bool time_filling(const Player *player, uint64_t seed) {
  choose_keys(player, seed);
  while (bench_next(player->state)) {
    bench_pause(player->state);
    replace_map(player, true);
    bench_resume(player->state);
    insert_all(player);
  }
  return find_all(player);
}

static bool time_inserts(const Player *player) {
  return time_filling(player, (uint64_t)player->index);
}

/* Every thread inserts the same keys, in the same order. */
static bool time_races(const Player *player) { return time_filling(player, 0); }

typedef struct MapTest {
  const char *name;
  bool (*time)(const Player *player);
  unsigned min_threads;
} MapTest;

static void run(BenchState *state) {
  const MapTest *test = bench_definition(state)->test_data;
  const Map *kind = bench_definition(state)->subject_data;
  int index = bench_thread_index(state);
  Player player = {state, kind, index, shared.entries[index], shared.answers[index]};
  if (kind->attach_thread)
    kind->attach_thread();
  bench_check(state, test->time(&player), "the map lost or mixed up an entry");
  bench_counter(state, "operations", KEYS);
  replace_map(&player, false);
  if (kind->detach_thread)
    kind->detach_thread();
}

void register_maps(void) {
  static const Map *const kinds[] = {&lock_free_map, &mutex_map, &urcu_map};
  static const MapTest tests[] = {
      {"map_lookup", time_lookups, 1}, {"map_insert", time_inserts, 1}, {"map_race", time_races, 2}};
  unsigned most = BRAID_MIN(settings.max_workers, MAX_THREADS);
  for (const MapTest *test = tests; test < tests + BRAID_COUNT(tests); test++)
    for (size_t i = 0; i < BRAID_COUNT(kinds); i++)
      for (unsigned threads = test->min_threads; threads <= most; threads *= 2)
        bench_register(
            &(Benchmark){test->name, kinds[i]->name, run, test, kinds[i], .threads = (int)threads});
}
