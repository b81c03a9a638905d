/* A replay starts each task on the worker, and in the order, that a trace recorded. */
#ifndef BRAID_REPLAY_REPLAY_H
#define BRAID_REPLAY_REPLAY_H

#include "replay/script.h"

typedef struct Replay Replay;

/* Sets `*replay`, for braid__scheduler_create. It must be closed even after a problem. */
BRAID_MUST_USE Problem braid__replay_open(const char *path, Replay **replay);

/* Frees a replay, once any scheduler that had it has been destroyed. Returns the first way in which
 * the run differed from the script, if it did. */
BRAID_MUST_USE Problem braid__replay_close(Replay *replay);

const Script *braid__replay_script(const Replay *replay);

/* The rest is for the scheduler. */

/* It has only `take`, whose state is the replay. */
extern const BraidPolicy braid__replay_policy;

void braid__replay_begin(Replay *replay, BraidScheduler *scheduler);
void braid__replay_end(Replay *replay);

/* Any thread. The first takes every task that becomes ready, and keeps it until its entry is next.
 * The second is called as each task starts. */
void braid__replay_hold(Replay *replay, BraidTask *task);
void braid__replay_started(Replay *replay, const BraidTask *task);

#endif
