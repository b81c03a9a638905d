/* An insert-only hash trie, and a locked table to compare it with.
 *
 * A slot of the trie is empty, an entry, or a branch of 16 slots that the next four bits of the
 * hash index. It changes only by compare-and-swap, and only in two ways:
 *
 *   empty -> entry    an insert
 *   entry -> branch   an insert that splits; both entries already hang under the new branch
 *
 * Invariants
 *   - A key has one path, so two threads that insert it meet at one slot, and one of them wins.
 *   - An entry that was once reachable stays so, and nothing is freed while the map is shared.
 *     There is thus no resize, no ABA and no reclamation scheme.
 *   - The hash is a bijection, so two keys part within 64 bits.
 *
 * Progress: both operations are wait-free. A slot changes at most twice and a path has at most 17
 * slots. */
#include "analysis/child_map.h"

#include "runtime/counting.h"
#include "support/memory.h"

#include <pthread.h>
#include <string.h>

enum { BITS = 4, FANOUT = 1 << BITS, BRANCH_TAG = 1 };

typedef struct Branch {
  atomic_uintptr_t slots[FANOUT];
} Branch;

/* Fibonacci hashing: a bijection whose high bits depend on all of the address. */
static uint64_t hash_of(const void *key) { return (uintptr_t)key * 0x9E3779B97F4A7C15u; }

static atomic_uintptr_t *slot_in(uintptr_t branch, uint64_t hash) {
  return &((Branch *)(branch - BRANCH_TAG))->slots[hash >> (64 - BITS)];
}

static ChildEntry *trie_find(ChildMap *map, const void *key) {
  /* Acquire, here and below: what a slot points to was written before it was published. */
  uintptr_t found = atomic_load_explicit(&map->root, memory_order_acquire);
  for (uint64_t hash = hash_of(key); found & BRANCH_TAG; hash <<= BITS)
    found = atomic_load_explicit(slot_in(found, hash), memory_order_acquire);
  ChildEntry *entry = (ChildEntry *)found;
  return entry && entry->key == key ? entry : NULL;
}

static bool publish(atomic_uintptr_t *slot, uintptr_t expected, uintptr_t value) {
  return atomic_compare_exchange_strong_explicit(slot, &expected, value, memory_order_release,
                                                 memory_order_relaxed);
}

static void trie_drain(uintptr_t slot, void (*release)(ChildEntry *, void *), void *data) {
  if (slot & BRANCH_TAG) {
    Branch *branch = (Branch *)(slot - BRANCH_TAG);
    for (int i = 0; i < FANOUT; i++)
      trie_drain(atomic_load_explicit(&branch->slots[i], memory_order_relaxed), release, data);
    free(branch);
  } else if (slot && release) {
    release((ChildEntry *)slot, data);
  }
}

/* Returns a branch, not yet shared, that leads to both entries. */
static uintptr_t split(ChildEntry *first, ChildEntry *second, unsigned used_bits) {
  Branch *branch = braid__resize(NULL, 1, sizeof(Branch));
  memset(branch, 0, sizeof *branch);
  uintptr_t tagged = (uintptr_t)branch + BRANCH_TAG;
  atomic_uintptr_t *first_slot = slot_in(tagged, hash_of(first->key) << used_bits);
  atomic_uintptr_t *second_slot = slot_in(tagged, hash_of(second->key) << used_bits);
  if (first_slot == second_slot) {
    atomic_init(first_slot, split(first, second, used_bits + BITS));
  } else {
    atomic_init(first_slot, (uintptr_t)first);
    atomic_init(second_slot, (uintptr_t)second);
  }
  return tagged;
}

static ChildEntry *trie_insert(ChildMap *map, ChildEntry *entry) {
  atomic_uintptr_t *slot = &map->root;
  uint64_t hash = hash_of(entry->key);
  for (unsigned used_bits = 0;;) {
    uintptr_t found = atomic_load_explicit(slot, memory_order_acquire);
    if (found & BRANCH_TAG) {
      slot = slot_in(found, hash << used_bits);
      used_bits += BITS;
      continue;
    }
    ChildEntry *resident = (ChildEntry *)found;
    if (resident && resident->key == entry->key)
      return resident;
    uintptr_t replacement = resident ? split(resident, entry, used_bits) : (uintptr_t)entry;
    if (publish(slot, found, replacement))
      return entry;
    braid__count(COUNT_MAP_LOST_RACES);
    trie_drain(replacement, NULL, NULL);
  }
}

/* Open addressing, at most half full. */
typedef struct Table {
  pthread_mutex_t lock;
  unsigned bits;
  size_t count;
  ChildEntry **slots;
} Table;

static ChildEntry **probe(const Table *table, const void *key) {
  size_t mask = ((size_t)1 << table->bits) - 1, index = hash_of(key) >> (64 - table->bits);
  while (table->slots[index] && table->slots[index]->key != key)
    index = (index + 1) & mask;
  return &table->slots[index];
}

static void grow(Table *table) {
  ChildEntry **old = table->slots;
  size_t capacity = (size_t)1 << table->bits++;
  table->slots = BRAID_NEW_ARRAY(ChildEntry *, 2 * capacity);
  for (size_t i = 0; old && i < capacity; i++)
    if (old[i])
      *probe(table, old[i]->key) = old[i];
  free((void *)old);
}

static void table_destroy(Table *table) {
  pthread_mutex_destroy(&table->lock);
  free((void *)table->slots);
  free(table);
}

static Table *table_of(ChildMap *map) {
  if (!atomic_load_explicit(&map->root, memory_order_relaxed)) {
    Table *table = BRAID_NEW(Table);
    pthread_mutex_init(&table->lock, NULL);
    table->bits = BITS;
    grow(table);
    if (!publish(&map->root, 0, (uintptr_t)table))
      table_destroy(table);
  }
  return (Table *)atomic_load_explicit(&map->root, memory_order_acquire);
}

/* Finds `key`; if it is missing, adds `entry` unless that is null. */
static ChildEntry *table_access(ChildMap *map, const void *key, ChildEntry *entry) {
  Table *table = table_of(map);
  braid__lock_counting(&table->lock, COUNT_MAP_WAITS);
  ChildEntry **slot = probe(table, key), *found = *slot;
  if (!found && entry) {
    found = *slot = entry;
    if (++table->count > (size_t)1 << (table->bits - 1))
      grow(table);
  }
  pthread_mutex_unlock(&table->lock);
  return found;
}

ChildEntry *braid__child_map_find(ChildMap *map, const void *key) {
  return map->locked ? table_access(map, key, NULL) : trie_find(map, key);
}

ChildEntry *braid__child_map_insert(ChildMap *map, ChildEntry *entry) {
  ChildEntry *winner = map->locked ? table_access(map, entry->key, entry) : trie_insert(map, entry);
  braid__count(winner == entry ? COUNT_MAP_INSERTS : COUNT_MAP_LOST_RACES);
  return winner;
}

void braid__child_map_drain(ChildMap *map, void (*release)(ChildEntry *, void *), void *data) {
  uintptr_t root = atomic_load_explicit(&map->root, memory_order_relaxed);
  if (!root)
    return;
  atomic_store_explicit(&map->root, 0, memory_order_relaxed);
  if (!map->locked) {
    trie_drain(root, release, data);
    return;
  }
  Table *table = (Table *)root;
  for (size_t i = 0; release && i < (size_t)1 << table->bits; i++)
    if (table->slots[i])
      release(table->slots[i], data);
  table_destroy(table);
}
