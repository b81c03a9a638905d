/* Reducing a schedule that goes wrong to the few orderings that matter. */
#ifndef BRAID_EXPLORE_SHRINK_H
#define BRAID_EXPLORE_SHRINK_H

#include "explore/census.h"

typedef struct Shrinker {
  const Census *census;
  bool (*goes_wrong)(const Schedule *schedule, void *data); /* tries it */
  void *data;
} Shrinker;

/* Replaces a schedule that goes wrong by another that does, in which no task can be left out or run
 * whole. A task that matters only by coming late is named, even though it would do so unnamed. */
void braid__shrink(const Shrinker *shrinker, Schedule *schedule);

/* Of the segments that a move of a shrunk schedule runs, returns the one that the other moves race
 * with: the last that must precede the later ones or, in the last move, the first that must follow
 * the earlier ones. Returns TO_END if it is no one segment. */
uint32_t braid__racing_segment(const Shrinker *shrinker, const Schedule *schedule, size_t index);

#endif
