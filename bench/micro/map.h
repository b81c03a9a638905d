/* A concurrent map from addresses to entries, as the microbenchmarks see it. */
#ifndef BRAID_BENCH_MICRO_MAP_H
#define BRAID_BENCH_MICRO_MAP_H

#include "analysis/child_map.h"

#include <stddef.h>

typedef struct MapEntry {
  ChildEntry head;
  void *links[3]; /* room for a map that threads its entries together */
} MapEntry;

/* `find` and `insert` behave as the child map's do. */
typedef struct Map {
  const char *name;
  void (*attach_thread)(void), (*detach_thread)(void); /* may be null */
  void *(*create)(size_t keys); /* how many will come, for a map that cannot grow unaided */
  void (*destroy)(void *map);
  ChildEntry *(*find)(void *map, const void *key);
  ChildEntry *(*insert)(void *map, MapEntry *entry);
} Map;

extern const Map urcu_map;

#endif
