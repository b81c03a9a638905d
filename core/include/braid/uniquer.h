/* The table behind MLIR's types, attributes and locations.
 *
 * These functions are not in libbraid.so. A program that links Braid::uniquer gets them, and with
 * them Braid's definition of mlir::StorageUniquer, which replaces MLIR's in the whole process. */
#ifndef BRAID_UNIQUER_H
#define BRAID_UNIQUER_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum BraidUniquer {
  BRAID_UNIQUER_BRAID,  /* the default: reads take no lock */
  BRAID_UNIQUER_LOCKED, /* MLIR's own: a cache for each thread, then a locked table */
} BraidUniquer;

/* Chooses for the contexts that are created from now on. Any thread may call these two. */
void braid_uniquer_select(BraidUniquer uniquer);
BraidUniquer braid_uniquer_selected(void);

/* Whether MLIR's calls reach the replacement. They do not if its library was linked so as to bind
 * its own symbols, and the program must then not use MLIR. Creates and destroys one context. */
bool braid_uniquer_is_in_place(void);

typedef enum BraidUniquerEvent {
  BRAID_UNIQUER_RETRY,  /* another thread took the slot that an insertion wanted */
  BRAID_UNIQUER_WAIT,   /* a thread waited for another's constructor, mutation or larger table */
  BRAID_UNIQUER_GROWTH, /* a table was replaced by a larger one */
} BraidUniquerEvent;

/* How often that has happened in the process. MLIR's own uniquer counts nothing. */
uint64_t braid_uniquer_count(BraidUniquerEvent event);

#ifdef __cplusplus
}
#endif
#endif
