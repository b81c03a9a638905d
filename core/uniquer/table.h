/* A set of instances of one kind of storage, to which any number of threads may add. */
#ifndef BRAID_UNIQUER_TABLE_H
#define BRAID_UNIQUER_TABLE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct UniqueTable UniqueTable;

/* What is wanted. An instance is aligned to eight bytes. */
typedef struct UniqueKey {
  uint32_t hash;
  bool (*equals)(const struct UniqueKey *key, const void *instance);
  void *(*construct)(const struct UniqueKey *key);
} UniqueKey;

UniqueTable *braid__unique_table_create(void);

/* Returns the instance that equals `key`. If there is none, exactly one of the threads that want it
 * calls `construct`, with no lock held, and does not call `equals` afterwards. A constructor may
 * ask any table for other instances. */
void *braid__unique_table_get(UniqueTable *table, const UniqueKey *key);

/* Gives each instance to `destroy`, unless that is null. Nothing else may be using the table. */
void braid__unique_table_destroy(UniqueTable *table, void (*destroy)(void *instance, void *data),
                                 void *data);

#endif
