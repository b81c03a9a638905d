/* The child map, beside the mutex map and liburcu's hash table. The serial baseline of each
 * benchmark is its run with one thread. In an iteration, each thread makes one operation for each
 * of its keys, whose number is the benchmark's argument. */
#include "micro/map.h"

#include "machine/placement.h"
#include "suite.h"
#include "support/hash.h"
#include "support/memory.h"

#include <sched.h>

/* The functions of a small translation unit, of a large one, and of a linked program. */
static const int64_t key_counts[] = {64, 1024, 16384};

static void *create_lock_free(size_t keys) {
  (void)keys;
  return BRAID_NEW_ALIGNED(ChildMap, 1);
}

static void *create_locked(size_t keys) {
  ChildMap *map = create_lock_free(keys);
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
  _Alignas(BRAID_CACHE_LINE) atomic_uint arrivals, meetings;
} shared;

/* One thread of it. */
typedef struct Player {
  BenchState *state;
  const Map *kind;
  int index;
  size_t keys;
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
  for (size_t i = 0; i < player->keys; i++) {
    address += 16 * (4 + braid__random(&seed) % 256);
    player->entries[i].head.key = (const void *)address;
  }
}

static void replace_map(const Player *player, bool with_new) {
  size_t total_keys = player->keys * (size_t)bench_definition(player->state)->threads;
  meet(player);
  if (player->index == 0) {
    if (shared.map)
      player->kind->destroy(shared.map);
    shared.map = with_new ? player->kind->create(total_keys) : NULL;
  }
  meet(player);
}

static void insert_all(const Player *player) {
  void *map = shared.map;
  for (size_t i = 0; i < player->keys; i++)
    player->answers[i] = player->kind->insert(map, &player->entries[i]);
}

/* Whether the map holds, under each key, the entry that its insert returned. */
static bool find_all(const Player *player) {
  void *map = shared.map;
  bool correct = true;
  for (size_t i = 0; i < player->keys; i++) {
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

/* Left alone, the kernel often keeps short-lived threads on one CPU, where they do not contend. */
static Placement *pin(const Player *player) {
  Placement *placement = braid__placement_create(&(BraidSchedulerOptions){
      .workers = (unsigned)bench_definition(player->state)->threads, .pin = BRAID_PIN_CORES});
  /* Every thread must have started, and seen the whole machine, before the first is pinned. */
  braid__placement_topology(placement);
  meet(player);
  braid__placement_arrive(placement, (unsigned)player->index);
  return placement;
}

static void run(BenchState *state) {
  const MapTest *test = bench_definition(state)->test_data;
  const Map *kind = bench_definition(state)->subject_data;
  size_t keys = (size_t)bench_definition(state)->argument;
  Player player = {state,
                   kind,
                   bench_thread_index(state),
                   keys,
                   BRAID_NEW_ALIGNED(MapEntry, keys),
                   BRAID_NEW_ALIGNED(ChildEntry *, keys)};
  Placement *placement = pin(&player);
  if (kind->attach_thread)
    kind->attach_thread();
  bench_check(state, test->time(&player), "the map lost or mixed up an entry");
  report_items(state, keys, "operations");
  replace_map(&player, false);
  if (kind->detach_thread)
    kind->detach_thread();
  braid__placement_leave(placement, (unsigned)player.index);
  braid__placement_destroy(placement);
  free(player.entries);
  free((void *)player.answers);
}

static void register_on_maps(const MapTest *test, int64_t keys) {
  static const Map *const kinds[] = {&lock_free_map, &mutex_map, &urcu_map};
  for (size_t i = 0; i < BRAID_COUNT(kinds); i++)
    for (unsigned threads = test->min_threads; threads <= settings.max_workers; threads *= 2)
      bench_register(
          &(Benchmark){test->name, kinds[i]->name, run, test, kinds[i], keys, (int)threads});
}

void register_maps(void) {
  static const MapTest tests[] = {{"map_lookup", time_lookups, 1},
                                  {"map_insert", time_inserts, 1},
                                  {"map_race", time_races, 2}};
  for (size_t i = 0; i < BRAID_COUNT(tests); i++)
    for (size_t j = 0; j < BRAID_COUNT(key_counts); j++)
      register_on_maps(&tests[i], key_counts[j]);
}
