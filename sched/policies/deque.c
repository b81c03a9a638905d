#include "policies/deque.h"

/* Enough for the recursion of most programs; a loop's tasks make the ring grow a few times. */
enum { FIRST_CAPACITY = 64 };

static DequeRing *grow(Deque *deque, int64_t top, int64_t bottom) {
  DequeRing *old = atomic_load_explicit(&deque->ring, memory_order_relaxed);
  int64_t capacity = old ? 2 * (old->mask + 1) : FIRST_CAPACITY;
  DequeRing *ring =
      braid__allocate_aligned(1, sizeof(DequeRing) + (size_t)capacity * sizeof(DequeSlot));
  ring->mask = capacity - 1;
  ring->outgrown = old;
  for (int64_t i = top; old && i < bottom; i++) {
    DequeSlot *from = &old->slots[i & old->mask], *to = &ring->slots[i & ring->mask];
    atomic_init(&to->task, atomic_load_explicit(&from->task, memory_order_relaxed));
    atomic_init(&to->group, atomic_load_explicit(&from->group, memory_order_relaxed));
  }
  /* Release: a thief that acquires the new ring must see the slots copied into it. */
  atomic_store_explicit(&deque->ring, ring, memory_order_release);
  return ring;
}

void braid__deque_make_room(Deque *deque, int64_t bottom) {
  /* Acquire: the thieves that freed slots have read them before later pushes overwrite them. */
  int64_t top = atomic_load_explicit(&deque->top, memory_order_acquire);
  DequeRing *ring = atomic_load_explicit(&deque->ring, memory_order_relaxed);
  if (!ring || bottom - top > ring->mask)
    ring = grow(deque, top, bottom);
  deque->room_until = top + ring->mask + 1;
}

BraidTask *braid__deque_steal(Deque *deque, const BraidGroup *within) {
  for (;;) {
    int64_t top = atomic_load_explicit(&deque->top, memory_order_seq_cst);
    if (top >= atomic_load_explicit(&deque->bottom, memory_order_seq_cst))
      return NULL;
    DequeRing *ring = atomic_load_explicit(&deque->ring, memory_order_acquire);
    DequeSlot *slot = &ring->slots[top & ring->mask];
    BraidTask *task = atomic_load_explicit(&slot->task, memory_order_relaxed);
    /* Null if `top` is stale and the ring has grown since. */
    BraidGroup *group = atomic_load_explicit(&slot->group, memory_order_acquire);
    if (group && braid__group_is_within(group, within)) {
      if (atomic_compare_exchange_strong(&deque->top, &top, top + 1))
        return task;
    } else if (top == atomic_load_explicit(&deque->top, memory_order_seq_cst)) {
      return NULL;
    }
    /* Another thread took this index. Giving up now could leave a task unseen before a sleep. */
  }
}

void braid__deque_destroy(Deque *deque) {
  DequeRing *ring = atomic_load_explicit(&deque->ring, memory_order_relaxed);
  while (ring) {
    DequeRing *outgrown = ring->outgrown;
    free(ring);
    ring = outgrown;
  }
}
