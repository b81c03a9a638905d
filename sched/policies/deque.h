/* A growable work-stealing deque (Chase and Lev, 2005).
 *
 * The tasks are those at indices top <= i < bottom of a ring. The owner pushes and pops at the
 * bottom; any thread steals at the top.
 *
 * Invariants
 *   - `top` only grows, and only by compare-and-swap, so each index is won at most once.
 *   - The owner lowers `bottom` before it reads `top`, and a thief reads `top` before `bottom`, all
 *     sequentially consistent. They can thus both want a task only if it is the last one, and then
 *     both go through the compare-and-swap.
 *   - `room_until` is an earlier `top` plus the capacity, so it never overstates the room. A push
 *     thus seldom has to read `top`, whose cache line the thieves keep taking.
 *   - An outgrown ring is kept until the deque is destroyed, as a thief may still be reading it.
 *     Together the old rings are smaller than the current one.
 *
 * A slot holds the task's group beside the task, so that a thief can test ancestry without touching
 * a task that it does not own yet.
 *
 * Progress: push and pop are wait-free, apart from growth; steal is lock-free. */
#ifndef BRAID_POLICIES_DEQUE_H
#define BRAID_POLICIES_DEQUE_H

#include "runtime/task.h"

typedef struct DequeSlot {
  _Atomic(BraidTask *) task;
  _Atomic(BraidGroup *) group;
} DequeSlot;

typedef struct DequeRing {
  int64_t mask; /* the capacity, a power of two, less one */
  struct DequeRing *outgrown;
  DequeSlot slots[];
} DequeRing;

/* Zero is an empty deque. */
typedef struct Deque {
  _Alignas(BRAID_CACHE_LINE) _Atomic(int64_t) top;
  /* Written by the owner alone. */
  _Alignas(BRAID_CACHE_LINE) _Atomic(int64_t) bottom;
  _Atomic(DequeRing *) ring;
  int64_t room_until; /* pushes below this index are known to find a free slot */
} Deque;

void braid__deque_destroy(Deque *deque);

/* Any thread. Returns the oldest task, or null if there is none or it is not within `within`. */
BraidTask *braid__deque_steal(Deque *deque, const BraidGroup *within);

/* The rest are for the owner alone. */

/* Moves `room_until` past `bottom`, growing the ring if it is full. */
void braid__deque_make_room(Deque *deque, int64_t bottom);

/* Thieves may make it too high at once. */
static inline int64_t braid__deque_depth(Deque *deque) {
  return atomic_load_explicit(&deque->bottom, memory_order_relaxed) -
         atomic_load_explicit(&deque->top, memory_order_relaxed);
}

/* Whether the newest task is `group`'s. Thieves may make a true answer stale at once. */
static inline bool braid__deque_ends_in(Deque *deque, const BraidGroup *group) {
  int64_t last = atomic_load_explicit(&deque->bottom, memory_order_relaxed) - 1;
  DequeRing *ring = atomic_load_explicit(&deque->ring, memory_order_relaxed);
  return last >= atomic_load_explicit(&deque->top, memory_order_relaxed) &&
         atomic_load_explicit(&ring->slots[last & ring->mask].group, memory_order_relaxed) == group;
}

/* Likewise, whether any task is within `within`. */
static inline bool braid__deque_holds(Deque *deque, const BraidGroup *within) {
  int64_t top = atomic_load_explicit(&deque->top, memory_order_relaxed);
  DequeRing *ring = atomic_load_explicit(&deque->ring, memory_order_relaxed);
  const BraidGroup *rejected = NULL;
  for (int64_t i = atomic_load_explicit(&deque->bottom, memory_order_relaxed) - 1; i >= top; i--) {
    BraidGroup *group =
        atomic_load_explicit(&ring->slots[i & ring->mask].group, memory_order_relaxed);
    if (group != rejected && braid__group_is_within(group, within))
      return true;
    rejected = group;
  }
  return false;
}

static inline void braid__deque_push(Deque *deque, BraidTask *task) {
  int64_t bottom = atomic_load_explicit(&deque->bottom, memory_order_relaxed);
  if (BRAID_UNLIKELY(bottom >= deque->room_until))
    braid__deque_make_room(deque, bottom);
  DequeRing *ring = atomic_load_explicit(&deque->ring, memory_order_relaxed);
  assert(bottom - atomic_load_explicit(&deque->top, memory_order_relaxed) <= ring->mask);
  DequeSlot *slot = &ring->slots[bottom & ring->mask];
  atomic_store_explicit(&slot->task, task, memory_order_relaxed);
  /* Release: a thief with a stale `top` may read this slot early, and then walks the group. */
  atomic_store_explicit(&slot->group, task->group, memory_order_release);
  /* A thief that reads the new bottom must see the slot and the task. The store is sequentially
   * consistent so that it also precedes the caller's look for sleeping workers. */
  atomic_store_explicit(&deque->bottom, bottom + 1, memory_order_seq_cst);
}

/* Returns the newest task, or null. */
static inline BraidTask *braid__deque_pop(Deque *deque) {
  int64_t last = atomic_load_explicit(&deque->bottom, memory_order_relaxed) - 1;
  atomic_store_explicit(&deque->bottom, last, memory_order_seq_cst);
  int64_t top = atomic_load_explicit(&deque->top, memory_order_seq_cst);
  BraidTask *task = NULL;
  if (BRAID_LIKELY(top <= last)) {
    DequeRing *ring = atomic_load_explicit(&deque->ring, memory_order_relaxed);
    task = atomic_load_explicit(&ring->slots[last & ring->mask].task, memory_order_relaxed);
    if (BRAID_LIKELY(top < last))
      return task;
    if (!atomic_compare_exchange_strong(&deque->top, &top, top + 1))
      task = NULL;
  }
  /* The deque is empty either way; put `bottom` back level with `top`. */
  atomic_store_explicit(&deque->bottom, last + 1, memory_order_release);
  return task;
}

#endif
