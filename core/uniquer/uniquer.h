/* What one mlir::StorageUniquer holds: the kinds of storage, and the memory of their instances. */
#ifndef BRAID_UNIQUER_UNIQUER_H
#define BRAID_UNIQUER_UNIQUER_H

#ifdef __cplusplus
extern "C" {
#endif

#include "uniquer/host.h"
#include "uniquer/table.h"

typedef struct Uniquer Uniquer;

/* One kind of storage. It has a table, or a singleton, or is not registered. */
typedef struct StorageKind {
  const void *id;
  UniqueTable *table;
  void *singleton;
  void (*destroy)(void *instance, void *data); /* may be null */
  void *destroy_data;
} StorageKind;

/* Returns null if the uniquer that is selected is MLIR's own. */
Uniquer *braid__uniquer_create(void);

/* Destroys the instances in the tables, and then frees their memory. */
void braid__uniquer_destroy(Uniquer *uniquer);

/* Returns the kind with this id, which is all zero if there is none. */
const StorageKind *braid__uniquer_kind(const Uniquer *uniquer, const void *id);

/* These do nothing if the kind has a table, or a singleton, already. As in MLIR, no other thread
 * may be using the uniquer. */
void braid__uniquer_add_table(Uniquer *uniquer, const void *id,
                              void (*destroy)(void *instance, void *data), void *data);
void braid__uniquer_add_singleton(Uniquer *uniquer, const void *id, void *instance);

/* The kind must have a table. Any number of threads may call this at once. */
void *braid__uniquer_get(const Uniquer *uniquer, const void *id, const UniqueKey *key);

/* The calling thread's own, which lasts as long as the uniquer. */
Arena *braid__uniquer_arena(Uniquer *uniquer);

/* Go around a mutation of an instance, to keep out other threads' mutations of it. They nest. */
void braid__mutation_begin(const void *instance);
void braid__mutation_end(const void *instance);

#ifdef __cplusplus
}
#endif
#endif
