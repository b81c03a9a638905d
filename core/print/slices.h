/* Cutting a module into slices that can be printed on their own.
 *
 *   slice  a run of ops, moved to an empty copy of the module that they were directly in
 *   skeleton  what is left: that module and those around it, with a marker in place of each slice
 */
#ifndef BRAID_PRINT_SLICES_H
#define BRAID_PRINT_SLICES_H

#include "common.h"

typedef struct Slice {
  MlirOperation first;
  size_t count;
  size_t depth;    /* modules around the one that it is in */
  uint64_t weight; /* about the number of ops */
  uint64_t bytes;  /* of their constants */
  MlirOperation shell, marker;
} Slice;

typedef BRAID_ARRAY(Slice) Slices;

/* Chooses the slices, in order, without moving anything. Returns why the module should be printed
 * serially, or null. `finely` makes them as small as can be. Call it inside a phase. */
const char *braid__choose_slices(MlirOperation module, bool finely, Slices *slices);

/* Moves the ops to a new shell, leaving `marker` in their place. */
void braid__slice_take_out(Slice *slice, MlirOperation marker);

/* Moves them back, before the marker, and destroys the shell. */
void braid__slice_put_back(Slice *slice);

#endif
