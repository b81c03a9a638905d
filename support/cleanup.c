#include "support/cleanup.h"

#include "support/critical.h"

#include <stdatomic.h>

static atomic_bool has_begun;
static _Atomic(const AroundCleanups *) surroundings;
static Critical section = BRAID_CRITICAL_INITIALIZER;
static Cleanup *newest; /* a few for each worker at most, so a list will do */

/* What is listed is the parent's to undo. */
static void forget_in_child(void) {
  section = (Critical)BRAID_CRITICAL_INITIALIZER;
  newest = NULL;
}

__attribute__((constructor)) static void watch_forks(void) {
  pthread_atfork(NULL, NULL, forget_in_child);
}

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

void braid__cleanups_surround(const AroundCleanups *around) { atomic_store(&surroundings, around); }

void braid_cleanups_run(void) {
  atomic_store(&has_begun, true);
  const AroundCleanups *around = atomic_load(&surroundings);
  if (around)
    around->before();
  braid__cleanups_lock();
  for (Cleanup *cleanup; (cleanup = newest); cleanup->undo(cleanup->data))
    newest = cleanup->next;
  if (around)
    around->after();
}

bool braid__is_ending(void) {
  sigset_t pending;
  sigpending(&pending);
  return atomic_load(&has_begun) || sigismember(&pending, SIGINT) ||
         sigismember(&pending, SIGTERM) || sigismember(&pending, SIGHUP) ||
         sigismember(&pending, SIGQUIT);
}
