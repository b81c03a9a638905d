/* Being told when a particular op or pass manager is destroyed, before its address can be reused.
 */
#ifndef BRAID_ANALYSIS_WATCHPOINT_H
#define BRAID_ANALYSIS_WATCHPOINT_H

#include <stdbool.h>

/* Zero is a watchpoint that is not set. Its fields are watchpoint.c's. */
typedef struct Watchpoint {
  const void *address;
  void (*notice)(struct Watchpoint *watch);
  struct Watchpoint *next;
  bool is_listed;
} Watchpoint;

/* Has the thread that destroys the object call `notice`, once and under a lock. It may be
 * set again, by any number of threads at once, but always with the same arguments. */
void braid__watchpoint_set(Watchpoint *watch, const void *address,
                           void (*notice)(Watchpoint *watch));

/* Afterwards `notice` is not being called, and will not be. */
void braid__watchpoint_clear(Watchpoint *watch);

#endif
