/* Running one of a runner's runs under the explorer. Its boundaries are then each pass's end, each
 * dynamic pipeline's start, and each join. A pass's start and a pipeline's end need none of their
 * own, since only Braid's code lies between them and one of those. */
#ifndef BRAID_EXEC_EXPLORATION_H
#define BRAID_EXEC_EXPLORATION_H

#include "explore/explorer.h"
#include "runner/runner.h"

/* The runner's scheduler must have this many. A pass may ask, and keep something for each. */
enum { EXPLORED_WORKERS = 4 };

/* `run` counts the outermost runs from 0. The exploration must outlast the runner. From that run
 * on, every module is split if it may be, with a shard for each child. */
void braid__runner_explore(BraidRunner *runner, Exploration *exploration, unsigned run);

/* Calls `work`, which is an outermost run, and explores it if it is the one. */
void braid__run_outermost(BraidRunner *runner, void (*work)(void *data), void *data);

#endif
