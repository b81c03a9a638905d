/* A census: the tasks of one explored run, and their segments. Schedules are drawn from it.
 *
 * A drawn schedule gives each task two random times and a random boundary. The task runs up to that
 * boundary at the earlier time, and on to its end at the later. So about half of a loop's tasks are
 * open at once, and the chance of an order among a few of them does not depend on how many others
 * there are. (PCT, by Burckhardt and others, has a bound of this kind that falls with the number of
 * tasks, since it holds only a few.) For segments of different tasks in one loop:
 *
 *   two in a given order      at least 1/6: the worst case needs both times of one task before both
 *                             times of the other
 *   three in a given order    at least 1/30, likewise
 *   one between two of        at least 1/(3k), if the other task has k boundaries: it is held at
 *   another task's            the right one, and a given time falls between its two
 *
 * Loops nest in levels. Schedules take the levels in turn, and leave out the tasks below their own,
 * so that a task is never delayed by its children's times. */
#ifndef BRAID_EXPLORE_CENSUS_H
#define BRAID_EXPLORE_CENSUS_H

#include "explore/schedule.h"

typedef struct CountedTask {
  uint64_t key;
  size_t parent;       /* as an index here */
  size_t first, count; /* the tasks of its loop, likewise */
  uint32_t forked_in;  /* the parent's segment that ran that loop */
  uint32_t boundaries; /* one fewer than its segments */
  unsigned level;      /* 1 for a task of the root's */
  size_t summary;      /* where its words begin in `summaries` */
} CountedTask;

/* Zero is empty. The root comes first, and a task's children come after it. */
typedef struct Census {
  BRAID_ARRAY(CountedTask) tasks;
  Text summaries; /* as braid__summarize_task gives them, each with its null */
} Census;

void braid__census_destroy(Census *census);

/* Returns null if no task has the key. */
const CountedTask *braid__census_find(const Census *census, uint64_t key);

/* The same number always gives the same schedule, whose items are for free(). The census must have
 * a loop. */
Schedule braid__schedule_draw(const Census *census, unsigned number);

/* The least chances that some of the schedules 0 to `count` - 1 has a given order of two segments,
 * and of three. Both are 1 if there is no loop. */
typedef struct Chances {
  double of_two, of_three;
} Chances;

Chances braid__census_chances(const Census *census, unsigned count);

#endif
