/* Giving each shard the rounds of the greedy driver that the whole module would have had.
 *
 * The driver goes round again, over all of its module, if a round has *reported* a change anywhere.
 * Some changes go unreported, such as dropping a block's dead argument. So a function whose round
 * was quiet may yet have something to do in the next, and it gets that round only if some other
 * function has reported a change.
 *
 * A shard does not wait to find out. After a quiet round that changed its digest, it is *forced* to
 * go round again. Nearly always that does nothing, and then it makes no difference whether the
 * module would have had the round. Otherwise the shard has *needed* the quiet round to be followed
 * by another. The shards' result is the module's if every round that one has needed was reported by
 * another. */
#ifndef BRAID_SPLIT_ROUNDS_H
#define BRAID_SPLIT_ROUNDS_H

#include "bridge/digest.h"

/* A bit for each round of each driver that a pass runs. */
typedef uint64_t RoundSet;

typedef struct Rounds {
  RoundSet reported, needed;
} Rounds;

/* Calls `run_pass(data)`, and follows the drivers that it runs on `shard` on this thread. */
Rounds braid__follow_rounds(MlirOperation shard, void (*run_pass)(void *data), void *data);

/* For ActionHooks. */
void braid__follow_round(MlirOperation op, bool *continues, void (*run)(void *data), void *data);

#endif
