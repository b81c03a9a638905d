/* The graph of what a module's text mentions, which tasks build together.
 *
 *   term      a type or an attribute
 *   part      a term that is directly in the text of another
 *   stem      the name of a term's alias, without the number that tells it from others
 *   sighting  one mention of a term */
#ifndef BRAID_PRINT_ELEMENTS_H
#define BRAID_PRINT_ELEMENTS_H

#include "analysis/child_map.h"
#include "bridge/elements.h"
#include "common.h"

typedef struct Sighting {
  struct Term *term;
  SeenAs as;
} Sighting;

typedef struct Term {
  ChildEntry entry; /* the key is the type or the attribute */

  /* Written by the task that met it first, and read once all tasks are done. */
  const char *stem; /* null if it gets no alias */
  const Sighting *parts;
  uint32_t part_count;
  bool is_type;

  /* For aliases.c. */
  bool is_reached, follows_module;
  uint32_t depth;
} Term;

/* What one task saw, in order. A sighting that repeats an earlier one may be left out. Zero is
 * empty. */
typedef struct Sightings {
  BRAID_ARRAY(Sighting) in_order;
  bool has_stray_text;        /* as braid__inspector_has_stray_text says */
  BRAID_ARRAY(char *) memory; /* of the terms that this task met first */
} Sightings;

typedef void (*Observe)(MlirOperation module, MlirOpPrintingFlags flags, See see, void *data);

/* Notes what `observe` shows. Each term that `terms` lacks is added to it, with its parts and
 * theirs. Any number of threads may share `terms`; none waits for another. */
void braid__sightings_gather(Sightings *sightings, ChildMap *terms, Observe observe,
                             MlirOperation module, MlirOpPrintingFlags flags);

/* Frees terms that other sightings refer to, so all must go together. */
void braid__sightings_destroy(Sightings *sightings);

#endif
