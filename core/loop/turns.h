/* Letting a task wait until all that a serial run would have done before it is done.
 *
 * A pass can read a resource's name as soon as it has made it, and the name depends on what earlier
 * tasks have made. So it waits, in each loop around it, for the items before its own.
 *
 * Those may not have started, and every worker may be waiting likewise. So a loop in which somebody
 * waits gets a thread, its sweeper, that goes through the items in order: it runs one that nobody
 * has started, and waits for any other. It cannot be the waiter's own thread, on which MLIR and the
 * pass keep state. A loop in which nobody waits pays two atomic operations for each item.
 *
 * Progress: the first unfinished item of a loop is running, and waits for no other item. But it may
 * need a lock that a waiting pass holds. At such a deadlock the run gives up on
 * turns. Nor do a pass's own threads have any, since nothing orders them. */
#ifndef BRAID_LOOP_TURNS_H
#define BRAID_LOOP_TURNS_H

#include "strand/strand.h"

#include <pthread.h>

typedef struct Turns {
  /* Constant. */
  void (*run)(void *data, size_t index);
  void *data;
  bool start_in_order; /* the loop sees to that, and the sweeper must run nothing */
  atomic_uint *states;

  pthread_mutex_t lock; /* guards the rest */
  pthread_cond_t changed;
  size_t front;  /* the items before this are done */
  size_t wanted; /* somebody is waiting for the items before this */
  bool has_sweeper, is_closed;
  pthread_t sweeper;
} Turns;

/* `run` must give item i the position i. The turns start as zero, but for `start_in_order`, and
 * must not move. */
void braid__turns_open(Turns *turns, size_t count, void (*run)(void *data, size_t index),
                       void *data);

/* The loop calls this once for each item. It returns when the item has run, here or elsewhere. */
void braid__turns_take(Turns *turns, size_t index);

/* After the join. */
void braid__turns_close(Turns *turns);

/* Waits for all work that comes before `strand`, which is the caller's or one that waits for the
 * caller; or until `*unless`, which may be null, is set. Returns whether all that work is done. */
bool braid__await_turn(const Strand *strand, const atomic_bool *unless);

#endif
