#include "support/cleanup.h"

#include "support/critical.h"

static Critical section = BRAID_CRITICAL_INITIALIZER;
static Cleanup *newest; /* a few for each worker at most, so a list will do */

void braid__cleanups_lock(void) { braid__critical_enter(&section); }
void braid__cleanups_unlock(void) { braid__critical_leave(&section); }

void braid__cleanup_add(Cleanup *cleanup, void (*undo)(void *), void *data) {
  braid__cleanups_lock();
  *cleanup = (Cleanup){undo, data, newest};
  newest = cleanup;
  braid__cleanups_unlock();
}

void braid__cleanup_remove(Cleanup *cleanup) {
  braid__cleanups_lock();
  Cleanup **link = &newest;
  while (*link && *link != cleanup)
    link = &(*link)->next;
  if (*link)
    *link = cleanup->next;
  braid__cleanups_unlock();
}

void braid__cleanups_run(void) {
  braid__cleanups_lock();
  for (Cleanup *cleanup; (cleanup = newest); cleanup->undo(cleanup->data))
    newest = cleanup->next;
}
