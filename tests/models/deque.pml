/* The work-stealing deque of sched/policies/deque.h and deque.c.
 *
 * Covers   push, pop and steal, with one step for each access to shared memory; `room_until`;
 *          growth, with thieves still reading an outgrown ring; and the test of a slot's group.
 * Bounds   One owner, who pushes TASKS tasks and pops any number of times, in any order. Two
 *          thieves, who steal any number of times: one takes anything, and one joins the group of
 *          the odd tasks. The first ring has 1 slot, not 64, so that it wraps and grows twice.
 * Omits    Weak memory: Spin is sequentially consistent, so the memory orders go unchecked. Also
 *          braid__deque_ends_in and braid__deque_holds, which change nothing; the ancestry of
 *          groups; and overflow of the indices.
 *
 * Each BUG_ macro plants a mistake that the search must find. */
#include "promise.pml"

PROMISE(taken_once);       /* no task is returned twice, and none that was never pushed */
PROMISE(none_lost);        /* a task stays in its slot until it is taken */
PROMISE(in_order);         /* pop returns the newest task, and steal the oldest */
PROMISE(only_within);      /* steal returns no task of another group than the one asked for */
PROMISE(null_is_truthful); /* steal fails only if the oldest task is missing or unwanted */

#define TASKS 4

/* Tasks, groups and rings count from 1, and 0 is null. Ring r has 2^(r-1) slots. */
#define ODD 1
#define group_of(task) (2 - (task) % 2)
#define is_within(group, within) (!(within) || (group) == (within))
#define capacity(ring) (1 << ((ring) - 1))
#define slot(ring, index) slots[capacity(ring) - 1 + (index) % capacity(ring)]

typedef Slot { byte task, group };
Slot slots[1 + 2 + 4];
byte top, ring;
short bottom;

/* For the promises only: sets of tasks. A task is ready from its push until a thief wins it or a
 * pop reaches for it. */
byte ready, taken;
#define just(task) (1 << (task))
#define ALL_TASKS (just(TASKS + 1) - just(1))
#define ODD_TASKS (just(1) | just(3) | just(5))
#define oldest_ready (ready & -ready)

inline take(which) {
  promise(taken_once, which && !(taken & just(which)));
  taken = taken | just(which)
}

inline copy_slots(from, to) {
  for (i : seen_top .. bottom - 1) {
    slot(to, i).task = slot(from, i).task;
    slot(to, i).group = slot(from, i).group
  }
  i = 0
}

inline grow() {
#ifdef BUG_RING_PUBLISHED_EMPTY
  ring++;
  copy_slots(ring - 1, ring)
#else
  /* One step, since nobody else can see the new ring yet or writes to the old one. */
  atomic { copy_slots(ring, ring + 1); ring++ }
#endif
}

inline make_room() {
  seen_top = top;
  if
  :: !ring -> ring = 1
  :: ring && bottom - seen_top >= capacity(ring) -> grow()
  :: else
  fi;
#ifdef BUG_ROOM_FROM_BOTTOM
  room_until = bottom + capacity(ring);
#else
  room_until = seen_top + capacity(ring);
#endif
  seen_top = 0
}

inline push(new_task) {
  if
  :: bottom >= room_until -> make_room()
  :: else
  fi;
  atomic {
    promise(none_lost, bottom - top < capacity(ring));
    slot(ring, bottom).task = new_task
  }
  slot(ring, bottom).group = group_of(new_task);
  atomic { bottom++; ready = ready | just(new_task) }
}

inline lower_bottom() {
  d_step {
    bottom--;
    newest = TASKS;
    do
    :: newest && !(ready & just(newest)) -> newest--
    :: else -> break
    od;
    ready = ready & ~just(newest)
  }
}

inline take_newest() {
  take(slot(ring, bottom).task);
  promise(in_order, slot(ring, bottom).task == newest)
}

inline pop() {
#ifdef BUG_POP_READS_TOP_FIRST
  seen_top = top;
  lower_bottom();
#else
  lower_bottom();
  seen_top = top;
#endif
  if
  :: atomic { seen_top < bottom -> take_newest() }
  :: seen_top == bottom ->
     atomic {
       if
       :: top == seen_top -> top++; take_newest()
       :: else
       fi
     }
     bottom++
  :: seen_top > bottom -> bottom++
  fi;
  seen_top = 0;
  newest = 0
}

active proctype owner() {
  byte pushed, room_until, seen_top, newest;
  short i;
  do
  :: pushed < TASKS -> pushed++; push(pushed)
  :: pop()
  :: atomic { pushed == TASKS && top >= bottom -> promise(none_lost, taken == ALL_TASKS); break }
  od
}

inline give_up() {
  promise(null_is_truthful, !(oldest_ready & (within -> ODD_TASKS : ALL_TASKS)))
}

inline win() {
  top++;
  take(task);
  promise(only_within, is_within(group_of(task), within));
  promise(in_order, !(ready & (just(task) - 1)));
  ready = ready & ~just(task)
}

/* Each round is one turn of the loop in braid__deque_steal. */
active [2] proctype thief() {
  byte within = (_pid == 1 -> ODD : 0);
  byte seen_top, seen_ring, task, group;
  do
  :: seen_top = top;
     if
     :: atomic { seen_top >= bottom -> give_up() }
     :: seen_top < bottom ->
        seen_ring = ring;
        task = slot(seen_ring, seen_top).task;
        group = slot(seen_ring, seen_top).group;
        if
        :: group && is_within(group, within) ->
           if
           :: atomic { top == seen_top -> win() }
#ifdef BUG_STEAL_READS_SLOT_LATE
              /* Any other task that it finds there now has a taker of its own. */
              promise(taken_once, slot(seen_ring, seen_top).task == task)
#endif
           :: top != seen_top
           fi
        :: else ->
           atomic {
             if
#ifndef BUG_STEAL_TRUSTS_STALE_SLOT
             :: top != seen_top
#endif
             :: else -> give_up()
             fi
           }
        fi
     fi;
     d_step { seen_top = 0; seen_ring = 0; task = 0; group = 0 }
  od
}
