/* An explored schedule: the order in which tasks pass their boundaries.
 *
 *   boundary  a point at which a task can be held: each of its joins, and whatever else the layer
 *             above announces
 *   segment   what a task does from one boundary to the next; its segments are numbered from 0
 *   move      "run this task until it has done this many segments"
 *
 * A schedule need not name every task. Those that it leaves out run whole and in source order,
 * after the last move of their loop. So the empty schedule is a serial run, and what is left of a
 * schedule when moves are taken out is still one. */
#ifndef BRAID_EXPLORE_SCHEDULE_H
#define BRAID_EXPLORE_SCHEDULE_H

#include "support/text.h"

#define TO_END UINT32_MAX

typedef struct Move {
  uint64_t key; /* the task's */
  uint32_t until;
} Move;

/* A task's moves go further each time, and the last goes TO_END. */
typedef BRAID_ARRAY(Move) Schedule;

/* The text has a word for each move: the key, and "@" and `until` unless that is the end. */
void braid__schedule_print(const Schedule *schedule, Text *out);

/* Adds to `schedule`. Returns false if the text has another form. */
bool braid__schedule_parse(const char *text, Schedule *schedule);

#endif
