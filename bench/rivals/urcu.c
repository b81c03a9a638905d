/* liburcu's lock-free hash table, with the flavour of RCU whose readers pay nothing. */
#include "micro/map.h"
#include "support/hash.h"
#include "support/memory.h"

#include <urcu/urcu-qsbr.h>

/* After the flavour, which it depends on. */
#include <urcu/rculfhash.h>

_Static_assert(sizeof(struct cds_lfht_node) <= sizeof((MapEntry){0}.links), "a node must fit");

static ChildEntry *entry_of(struct cds_lfht_node *node) {
  return node ? (ChildEntry *)((char *)node - offsetof(MapEntry, links)) : NULL;
}

static int has_key(struct cds_lfht_node *node, const void *key) {
  return entry_of(node)->key == key;
}

/* The table grows only on a background thread, which would have to wait for the benchmark's
 * threads. It is therefore given its final size at the start, unlike the other maps. */
static void *create(size_t keys) {
  size_t buckets = 1;
  while (buckets < 2 * keys)
    buckets *= 2;
  struct cds_lfht *table =
      cds_lfht_new_flavor(buckets, buckets, buckets, 0, &urcu_qsbr_flavor, NULL);
  if (!table)
    braid__fatal("liburcu cannot create a table");
  return table;
}

static void destroy(void *table) {
  struct cds_lfht_iter position;
  struct cds_lfht_node *node;
  cds_lfht_for_each(table, &position, node) { cds_lfht_del(table, node); }
  cds_lfht_destroy(table, NULL);
}

static ChildEntry *find(void *table, const void *key) {
  struct cds_lfht_iter position;
  cds_lfht_lookup(table, braid__mix((uintptr_t)key), has_key, key, &position);
  return entry_of(cds_lfht_iter_get_node(&position));
}

static ChildEntry *insert(void *table, MapEntry *entry) {
  const void *key = entry->head.key;
  struct cds_lfht_node *node = (struct cds_lfht_node *)entry->links;
  cds_lfht_node_init(node);
  return entry_of(cds_lfht_add_unique(table, braid__mix((uintptr_t)key), has_key, key, node));
}

const Map urcu_map = {
    "urcu", urcu_qsbr_register_thread, urcu_qsbr_unregister_thread, create, destroy, find, insert};
