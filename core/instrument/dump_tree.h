/* The files of --mlir-print-ir-tree-dir: a directory for each op, and in it a file for each dump.
 * Their names are MLIR's. */
#ifndef BRAID_INSTRUMENT_DUMP_TREE_H
#define BRAID_INSTRUMENT_DUMP_TREE_H

#include "analysis/child_map.h"
#include "common.h"

#include <pthread.h>

typedef struct DumpTree {
  const char *root;
  bool *has_lost_file; /* may be null */
  ChildMap counters;

  pthread_mutex_t lock; /* guards the count, and the emptying of the map */
  unsigned runs;
} DumpTree;

/* A run numbers its files from the start, unless it overlaps another. */
void braid__dump_tree_begin_run(DumpTree *tree);
void braid__dump_tree_end_run(DumpTree *tree);

/* Writes a dump of `op` in its turn. Any task of a run may call this. */
void braid__dump_tree_add(DumpTree *tree, MlirOperation op, MlirStringRef pass, MlirStringRef text);

#endif
