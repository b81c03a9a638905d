/* A map from addresses to entries, to which threads only add while they share it. */
#ifndef BRAID_ANALYSIS_CHILD_MAP_H
#define BRAID_ANALYSIS_CHILD_MAP_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

/* The first member of whatever is stored. The map does not own its entries. */
typedef struct ChildEntry {
  const void *key;
} ChildEntry;

/* Zero is an empty, lock-free map. Set `locked` before first use for the baseline: a hash table
 * behind a mutex. */
typedef struct ChildMap {
  atomic_uintptr_t root;
  bool locked;
} ChildMap;

/* Any number of threads may call these two at once. */
ChildEntry *braid__child_map_find(ChildMap *map, const void *key);

/* Returns the entry that has the key afterwards: `entry`, unless another got there first. */
ChildEntry *braid__child_map_insert(ChildMap *map, ChildEntry *entry);

/* Empties the map, which nobody else may be using, giving each entry to `release` if that is not
 * null. */
void braid__child_map_drain(ChildMap *map, void (*release)(ChildEntry *entry, void *data),
                            void *data);

/* A `release` for entries that came from malloc. */
static inline void braid__child_entry_free(ChildEntry *entry, void *data) {
  (void)data;
  free(entry);
}

#endif
