/* What must be undone if the process ends abruptly: by a signal, a crash, or lack of memory.
 *
 * Make a thing and add its cleanup under one hold of the lock, and likewise unmake it and remove
 * the cleanup. Then the list is exact whenever it is run. braid_cleanups_run runs it, newest first,
 * and keeps the lock. */
#ifndef BRAID_SUPPORT_CLEANUP_H
#define BRAID_SUPPORT_CLEANUP_H

#include "braid/cleanup.h"

#include <stdbool.h>

typedef struct Cleanup {
  void (*undo)(void *data); /* must be safe in a signal handler */
  void *data;
  struct Cleanup *next;
} Cleanup;

/* The lock is recursive, and the other calls take it too. */
void braid__cleanups_lock(void);
void braid__cleanups_unlock(void);

void braid__cleanup_add(Cleanup *cleanup, void (*undo)(void *data), void *data);

/* Does nothing if it is not on the list. */
void braid__cleanup_remove(Cleanup *cleanup);

/* What braid_cleanups_run calls first, before it takes the lock, and last. There is one such pair
 * in a process, and it must last. */
typedef struct AroundCleanups {
  void (*before)(void), (*after)(void);
} AroundCleanups;

void braid__cleanups_surround(const AroundCleanups *around);

/* Whether the cleanups are running, or a signal that would run them is held up by this thread. */
bool braid__is_ending(void);

#endif
