/* Under make's jobserver, a started worker holds a token from before it looks for a task until it
 * sleeps outside any join. Worker 0 and guests are the host's own threads, and need none.
 *
 * A token may never come, so nothing may depend on a worker that waits for one. It is in no task,
 * and what is left in its deque a joiner can steal. To sleep.c it is awake, like a queued standby
 * worker: a wake-up that picks it is put off, but it is picked only when no sleeping joiner could
 * run the task. That leaves the tasks that a policy deals to this very worker, and those it passes
 * on to the inbox.
 *
 * No thread is started for a task while another lacks a token, since that one would do as well. It
 * looks for a task when it has its token, and if it finds one it makes the next wake-up itself. */
#include "runtime/sleep.h"

/* How long a dealt task can lie with a worker that has no token. Shorter wakes it more often. */
enum { PASS_ON_MS = 10 };

bool braid__token_acquire(Worker *self) {
  BraidScheduler *scheduler = self->scheduler;
  if (!scheduler->needs_tokens || self->token != NO_TOKEN)
    return false;
  while (!atomic_load(&scheduler->stopping)) {
    self->token = braid__jobserver_take(scheduler->stop_event, PASS_ON_MS);
    if (self->token != NO_TOKEN) {
      assert(atomic_load(&scheduler->tokenless) > 0);
      atomic_fetch_sub(&scheduler->tokenless, 1);
      return true;
    }
    if (atomic_exchange(&self->was_dealt, false))
      braid__pass_on_tasks(self);
  }
  return false;
}

void braid__token_release(Worker *self) {
  if (self->token == NO_TOKEN)
    return;
  atomic_fetch_add(&self->scheduler->tokenless, 1);
  braid__jobserver_give(self->token);
  self->token = NO_TOKEN;
}
